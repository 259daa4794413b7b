"""Adds to the reference network the further layers, and several inputs and outputs."""

import functools
import math
from collections.abc import Callable

import graph
import torch
import torch.nn.functional as F
import torch_network
from torch import Tensor, nn

ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = torch_network.ACTIVATIONS | {
    "elu": F.elu, "selu": F.selu, "softplus": F.softplus, "softsign": F.softsign, "mish": F.mish,
    "gelu_tanh": lambda x: F.gelu(x, approximate="tanh"), "log_softmax": lambda x: F.log_softmax(x, 1),
    "abs": torch.abs, "exp": torch.exp, "log": torch.log, "sqrt": torch.sqrt, "reciprocal": torch.reciprocal,
    "erf": torch.erf, "floor": torch.floor, "round": torch.round,
}
ELEMENTWISE: dict[str, Callable[..., Tensor]] = {
    "add": lambda *xs: functools.reduce(torch.add, xs), "sub": torch.sub, "mul": torch.mul, "div": torch.div,
    "max": torch.maximum, "min": torch.minimum, "where": lambda condition, a, b: torch.where(condition != 0, a, b),
}
COMPARISONS = {"equal": torch.eq, "not_equal": torch.ne, "less": torch.lt, "less_or_equal": torch.le, "greater": torch.gt, "greater_or_equal": torch.ge}
REDUCTIONS = {"sum": torch.sum, "mean": torch.mean, "max": torch.amax, "min": torch.amin}
BORDERS = {"zeros": "constant", "edge": "replicate", "reflect": "reflect", "wrap": "circular"}


class Scale(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.weight, self.bias = nn.Parameter(torch.ones(channels)), nn.Parameter(torch.zeros(channels))

    def forward(self, x: Tensor) -> Tensor:
        return (x.movedim(1, -1) * self.weight + self.bias).movedim(-1, 1)


class Learned(nn.Module):
    def __init__(self, shape: list[int]) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(shape))

    def forward(self, any_batch: Tensor) -> Tensor:
        return self.weight.expand(len(any_batch), *self.weight.shape)


def with_rank(x: Tensor, rank: int) -> Tensor:
    return x.reshape(*x.shape, *[1] * (rank - x.dim()))


def first_axes_matched(step: Callable[..., Tensor]) -> Callable[..., Tensor]:
    return lambda *xs: step(*[with_rank(x, max(each.dim() for each in xs)) for x in xs]).to(xs[0].dtype)


def interpolation(options: graph.Spec, rank: int) -> Callable[[Tensor], Tensor]:
    size = {"size": options.get("size"), "scale_factor": options.get("scale")}
    if options.get("mode", "nearest") == "nearest":
        return functools.partial(F.interpolate, **size, mode="nearest-exact" if options.get("align") == "half_pixel" else "nearest")
    return functools.partial(F.interpolate, **size, mode="bi" * (rank - 1) + options["mode"], align_corners=options.get("align") == "corners")


def on_any_axis(kind: str, options: graph.Spec) -> Callable[..., Tensor] | None:
    axis, keep = options.get("axis", 0) + 1, options.get("keep", False)
    axes = [each + 1 for each in options.get("axes", [])]
    steps: dict[str, Callable[..., Tensor]] = {
        "softmax": lambda x: F.softmax(x, axis),
        "log_softmax": lambda x: F.log_softmax(x, axis),
        "concat": lambda *xs: torch.cat(xs, axis),
        "reshape": lambda x: x.reshape(len(x), *options["shape"]),
        "broadcast": lambda x: with_rank(x, 1 + len(options["shape"])).expand(len(x), *options["shape"]),
        "transpose": lambda x: x.permute(0, *axes),
        "slice": lambda x: x.movedim(axis, 0)[options.get("start"):options.get("stop"):options.get("step")].movedim(0, axis),
        "split": lambda x: x.chunk(options["parts"], axis)[options["part"]],
        "gather": lambda x, ids=None: torch.stack([
            sample[(slice(None),) * (axis - 1) + (options["indices"] if ids is None else ids[i].long(),)] for i, sample in enumerate(x)]),
        "one_hot": lambda x: F.one_hot(x.long(), options["classes"]).movedim(-1, 1).to(x.dtype),
        "reduce": lambda x: REDUCTIONS[options["by"]](x, axes, keep),
        "argmax": lambda x: x.argmax(axis, keep).to(x.dtype),
        "matmul": torch.matmul,
        "compare": first_axes_matched(lambda a, b: COMPARISONS[options["is"]](a, b)),
    }
    return first_axes_matched(ELEMENTWISE[kind]) if kind in ELEMENTWISE else steps.get(kind)


class Network(torch_network.Network):
    """It takes records, each with a sample's values of every input in turn. The loss is of the first output."""

    def __init__(self, spec: graph.Spec) -> None:
        nn.Module.__init__(self)
        self.spec, self.layers, self.steps = spec, graph.layers(spec), []
        self.sources = spec.get("inputs") or {"input": spec["input"]}
        self.outputs = spec.get("outputs", [self.layers[-1].name])
        values = {name: torch.zeros(2, *source["shape"]) for name, source in self.sources.items()}
        with torch.no_grad():
            for layer in self.layers:
                inputs = [values[name] for name in layer.inputs]
                self.steps.append(self.build(layer, inputs[0].shape[1:]))
                values[layer.name] = self.steps[-1](*inputs)
        self.output_shape = values[self.outputs[0]].shape[1:]

    def values(self, records: Tensor, skip_last: str | None = None) -> dict[str, Tensor]:
        values = {}
        parts = records.split([math.prod(source["shape"]) for source in self.sources.values()], 1)
        for (name, source), x in zip(self.sources.items(), parts):
            channels, *positions = source["shape"]
            x = x.reshape(-1, *positions, channels).movedim(-1, 1) if source.get("layout") == "channels_last" else x.reshape(-1, channels, *positions)
            mean, std = (with_rank(x.new_tensor(source.get(key, default)), x.dim() - 1) for key, default in (("mean", 0), ("std", 1)))
            values[name] = (x - mean) / std
        for layer, step in zip(self.layers, self.steps):
            skip = skip_last if layer.name == self.outputs[0] else None
            x = values[layer.inputs[0]] if layer.kind == skip else step(*[values[name] for name in layer.inputs])
            activation = layer.options.get("activation")
            values[layer.name] = x if activation in (None, skip) else ACTIVATIONS[activation](x)
        return values

    def forward(self, x: Tensor, skip_last: str | None = None) -> Tensor:
        return self.values(x, skip_last)[self.outputs[0]]

    def records(self, x: Tensor) -> Tensor:
        values = self.values(x)
        return torch.cat([values[name].flatten(1) for name in self.outputs], 1)

    def build(self, layer: graph.Layer, shape: torch.Size) -> Callable[..., Tensor]:
        options = layer.options
        match layer.kind:
            case "prelu" | "scale":
                return self.keep(layer, (nn.PReLU if layer.kind == "prelu" else Scale)(shape[0]))
            case "tensor":
                return self.keep(layer, Learned(options["shape"]))
            case "conv_transpose":
                given = {key: options[key] for key in ("stride", "padding", "output_padding", "groups", "bias", "dilation") if key in options}
                return self.keep(layer, getattr(nn, f"ConvTranspose{len(shape) - 1}d")(shape[0], options["filters"], options["kernel"], **given))
            case "upsample" | "resize":
                return interpolation(options, len(shape) - 1)
            case "pad":
                return lambda x: F.pad(x, [cells for pair in reversed(options["padding"]) for cells in pair], BORDERS[options.get("mode", "zeros")])
            case "flatten" if "layout" in options:
                return lambda x: x.movedim(1, -1).flatten(1)
            case "maxpool" if "dilation" in options:
                return nn.MaxPool2d(options["kernel"], options["stride"], dilation=options["dilation"])
            case "avgpool" if "skip_padding" in options:
                return nn.AvgPool2d(options["kernel"], options["stride"], options["padding"], count_include_pad=False)
        return on_any_axis(layer.kind, options) or ACTIVATIONS.get(layer.kind) or super().build(layer, shape)
