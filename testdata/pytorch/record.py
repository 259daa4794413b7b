"""Records what PyTorch gives, in float64, for each spec in this folder, in a .json file beside it.

Run it with a Python that has torch and PyYAML. The Go tests need only the .json files.
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
import yaml
from torch import Tensor, nn

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "reference"))

import graph
import torch_network

STEPS = 3
FURTHER_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "elu": F.elu, "selu": F.selu, "softplus": F.softplus, "softsign": F.softsign, "mish": F.mish,
    "gelu_tanh": lambda x: F.gelu(x, approximate="tanh"), "log_softmax": lambda x: F.log_softmax(x, 1),
    "abs": torch.abs, "exp": torch.exp, "log": torch.log, "sqrt": torch.sqrt, "reciprocal": torch.reciprocal,
}


class Scale(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.weight, self.bias = nn.Parameter(torch.ones(channels)), nn.Parameter(torch.zeros(channels))

    def forward(self, x: Tensor) -> Tensor:
        return (x.movedim(1, -1) * self.weight + self.bias).movedim(-1, 1)


class Network(torch_network.Network):
    """Adds the layers and options that imported models need."""

    def build(self, layer: graph.Layer, shape: torch.Size) -> Callable[..., Tensor]:
        options = layer.options
        match layer.kind:
            case "prelu" | "scale":
                module = (nn.PReLU if layer.kind == "prelu" else Scale)(shape[0])
                self.add_module(layer.name, module)
                return module
            case "pad":
                return lambda x: F.pad(x, [cells for pair in reversed(options["padding"]) for cells in pair])
            case "reshape":
                return lambda x: x.reshape(len(x), *options["shape"])
            case "flatten" if "layout" in options:
                return lambda x: x.movedim(1, -1).flatten(1)
            case "maxpool" if "dilation" in options:
                return nn.MaxPool2d(options["kernel"], options["stride"], dilation=options["dilation"])
            case "avgpool" if "skip_padding" in options:
                return nn.AvgPool2d(options["kernel"], options["stride"], options["padding"], count_include_pad=False)
        return FURTHER_ACTIVATIONS.get(layer.kind) or super().build(layer, shape)


def flat(tensor: Tensor) -> list[float]:
    return [float(f"{value:.12g}") for value in tensor.flatten().tolist()]


def coarse(tensor: Tensor) -> Tensor:
    """Rounds to values that float32 holds exactly, and that print short."""
    return (tensor.double() * 256).round() / 256


def record(spec: graph.Spec) -> dict[str, Any]:
    torch.manual_seed(0)
    network, train = Network(spec), spec["train"]
    for value in filter(torch.is_floating_point, network.state_dict().values()):
        value.copy_(coarse(value + torch.rand(value.shape) / 2 * (value.dim() == 1)))
    network.double()
    x = coarse(torch.randn(train["batch"], *spec["input"]["shape"]))
    if spec["input"].get("layout") == "channels_last":
        x = x.movedim(1, -1).contiguous()
    by_class = spec["loss"] in ("cross_entropy", "squared_error")
    y = torch.randint(network.output_shape[0], (len(x),)) if by_class else coarse(torch.rand(len(x), *network.output_shape))

    def weights() -> dict[str, list[float]]:
        return {name: flat(value) for name, value in torch_network.weights(network).items()}

    case: dict[str, Any] = {"weights": weights(), "input": flat(x), "output": flat(network.eval()(x)), "losses": []}
    case["targets"] = {"classes": y.tolist()} if by_class else {"values": flat(y)}
    update = torch_network.optimiser(train, network.train().parameters())
    for step in range(STEPS):
        update.zero_grad()
        loss = network.loss(x.requires_grad_(), y)
        loss.backward()
        if step == 0:
            case["gradients"] = {name: flat(value.grad) for name, value in [("input", x), *network.named_parameters()]}
        if "clip" in train:
            nn.utils.clip_grad_norm_(network.parameters(), train["clip"])
        update.step()
        case["losses"] += flat(loss)
    return case | {"trained": weights()}


def main() -> None:
    torch_network.ACTIVATIONS |= FURTHER_ACTIVATIONS
    for path in sorted(HERE.glob("*.yaml")):
        path.with_suffix(".json").write_text(json.dumps(record(yaml.safe_load(path.read_text())), separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
