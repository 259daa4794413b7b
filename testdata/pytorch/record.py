"""Records what PyTorch gives, in float64, for each spec in this folder, in a .json file beside it.

Run it with a Python that has torch and PyYAML. The Go tests need only the .json files.
"""

import json
import sys
from pathlib import Path
from typing import Any

import torch
import yaml
from torch import Tensor, nn

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "reference"))

import graph
import torch_network
from network import Network

STEPS = 3


def flat(tensor: Tensor) -> list[float]:
    return [float(f"{value:.12g}") for value in tensor.flatten().tolist()]


def coarse(tensor: Tensor) -> Tensor:
    """Rounds to values that float32 holds exactly, and that print short."""
    return (tensor.double() * 256).round() / 256


def gradient(tensor: Tensor) -> Tensor:
    return torch.zeros_like(tensor) if tensor.grad is None else tensor.grad


def draw(source: graph.Spec, count: int) -> Tensor:
    """Returns one input's part of the records."""
    x = torch.randint(source["tokens"], (count, *source["shape"])).double() if "tokens" in source else coarse(torch.randn(count, *source["shape"]))
    return (x.movedim(1, -1) if source.get("layout") == "channels_last" else x).flatten(1)


def record(spec: graph.Spec) -> dict[str, Any]:
    torch.manual_seed(0)
    network, train = Network(spec), spec["train"]
    for value in filter(torch.is_floating_point, network.state_dict().values()):
        value.copy_(coarse(value + torch.rand(value.shape) / 2 * (value.dim() == 1)))
    network.double()
    x = torch.cat([draw(source, train["batch"]) for source in network.sources.values()], 1)
    by_class, (classes, *positions) = spec["loss"] in ("cross_entropy", "squared_error"), network.output_shape
    y = torch.randint(classes, (len(x), *positions)) if by_class else coarse(torch.rand(len(x), classes, *positions))

    def weights() -> dict[str, list[float]]:
        return {name: flat(value) for name, value in torch_network.weights(network).items()}

    case: dict[str, Any] = {"weights": weights(), "input": flat(x), "output": flat(network.eval().records(x)), "losses": []}
    case["targets"] = {"classes": y.flatten().tolist()} if by_class else {"values": flat(y)}
    update = torch_network.optimiser(train, network.train().parameters())
    for step in range(STEPS):
        update.zero_grad()
        loss = network.loss(x.requires_grad_(), y)
        loss.backward()
        if step == 0:
            case["gradients"] = {name: flat(gradient(value)) for name, value in [("input", x), *network.named_parameters()]}
        if "clip" in train:
            nn.utils.clip_grad_norm_(network.parameters(), train["clip"])
        update.step()
        case["losses"] += flat(loss)
    return case | {"trained": weights()}


def main() -> None:
    for path in sorted(HERE.glob("*.yaml")):
        path.with_suffix(".json").write_text(json.dumps(record(yaml.safe_load(path.read_text())), separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
