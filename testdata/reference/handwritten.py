"""Writes small models of sequences as people write them by hand in PyTorch, for `models check`: handwritten FOLDER [NAME...]."""

import sys
import warnings
from pathlib import Path
from typing import Any, ClassVar

import torch
import yaml
from torch import Tensor, nn

WIDTH, HEADS, LONGEST = 24, 3, 60
TOKENS = {"input_ids": ["batch", "length"], "attention_mask": ["batch", "length"]}
FRAMES = {"frames": ["batch", "length", 10]}


class Model(nn.Module):
    ports: ClassVar[dict[str, list[Any]]] = TOKENS

    def __init__(self) -> None:
        super().__init__()
        self.embed, self.project, self.head = nn.Embedding(50, WIDTH), nn.Linear(10, WIDTH), nn.Linear(WIDTH, 5)
        self.qkv, self.score = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, 1)
        self.encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(WIDTH, HEADS, 40), 2)
        self.lstm = nn.LSTM(WIDTH, WIDTH // 2, batch_first=True, bidirectional=True)
        self.gru = nn.GRU(WIDTH, WIDTH, batch_first=True)
        self.conv, self.norm = nn.Conv1d(WIDTH, WIDTH, 3), nn.BatchNorm1d(WIDTH)
        self.table = nn.Parameter(torch.randn(LONGEST, 1, WIDTH))
        nn.init.normal_(self.norm.running_mean)


class Encoder(Model):
    ports: ClassVar = {"input_ids": ["batch", 9], "key_mask": ["batch", 9]}  # the exporter writes the length into its attention

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        x = self.embed(ids).transpose(0, 1) * WIDTH**0.5 + self.table[:ids.size(1)]
        return self.head(self.encoder(x, src_key_padding_mask=mask > 0.8).transpose(0, 1))


class Einsum(Model):
    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        q, k, v = self.qkv(self.embed(ids)).view(ids.size(0), ids.size(1), 3, HEADS, WIDTH // HEADS).unbind(2)
        scores = torch.einsum("bihd,bjhd->bhij", q, k).masked_fill(mask[:, None, None] == 0, -torch.inf) / 3
        return self.head(torch.einsum("bhij,bjhd->bihd", scores.softmax(-1), v).flatten(2))


class Alibi(Model):
    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        q, k, v = self.qkv(self.embed(ids)).view(ids.size(0), ids.size(1), HEADS, 3 * WIDTH // HEADS).transpose(1, 2).chunk(3, -1)
        places = torch.arange(ids.size(1))
        scores = q @ k.transpose(2, 3) / 3 + torch.tensor([0.5, 0.25, 0.125]).view(-1, 1, 1) * (mask.cumsum(1) - 1)[:, None, None]
        x = (scores.masked_fill(places > places[:, None], -torch.inf).softmax(-1) @ v).transpose(1, 2).flatten(2)
        return self.head(x[torch.arange(ids.size(0)), mask.sum(1) - 1])


class Pooled(Model):
    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        x = self.gru(self.embed(ids))[0]
        return self.head((self.score(x).squeeze(2).masked_fill(mask == 0, -1e9).softmax(1).unsqueeze(2) * x).sum(1))


class Spans(Model):
    def forward(self, ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        scores = self.head(self.gru(self.embed(ids))[0] * mask[..., None])
        return scores[..., 0], scores[..., 1]  # an answer's start and end, each [batch, length]


class Packed(Model):
    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        x, (hidden, _) = self.lstm(nn.utils.rnn.pack_padded_sequence(self.embed(ids), mask.sum(1), batch_first=True, enforce_sorted=True))
        mean = nn.utils.rnn.pad_packed_sequence(x, batch_first=True)[0].sum(1) / mask.sum(1, keepdim=True)
        return self.head(torch.cat([hidden[0], hidden[1]], 1) + mean)


class Convolved(Model):
    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        x = self.conv(nn.functional.pad((self.embed(ids) * mask[..., None]).transpose(1, 2), (1, 1))).relu()
        return self.head((self.norm(x) + (1 - mask[:, None]) * -1e4).amax(2))


class Statistics(Model):
    ports = FRAMES

    def forward(self, frames: Tensor) -> Tensor:
        x = self.norm(self.project(frames - frames.mean(1, keepdim=True)).transpose(1, 2).relu())
        weights = self.conv(nn.functional.pad(x, (2, 0))).softmax(2)
        return self.head((weights * x).sum(2) + (weights * x * x).sum(2).clamp(min=1e-5).sqrt())


class Tagger(Model):
    ports = FRAMES

    def forward(self, frames: Tensor) -> Tensor:
        x = self.lstm(self.project(frames))[0]
        return self.head(torch.cat([x, torch.bmm(self.score(x).transpose(1, 2).softmax(2), x).expand_as(x)], 2)[..., 12:36]).log_softmax(2)


class Streaming(Model):
    ports: ClassVar = {"frames": ["batch", 4, 10], "keys": ["batch", HEADS, 12, 8], "values": ["batch", HEADS, 12, 8],
                       "tail": ["batch", WIDTH, 2], "state": [1, "batch", WIDTH]}

    def forward(self, frames: Tensor, keys: Tensor, values: Tensor, tail: Tensor, state: Tensor) -> tuple[Tensor, ...]:
        q, k, v = self.qkv(self.project(frames)).view(-1, 4, 3, HEADS, 8).permute(2, 0, 3, 1, 4)
        k, v = torch.cat([keys, k], 2), torch.cat([values, v], 2)
        x = torch.cat([tail, nn.functional.scaled_dot_product_attention(q, k, v).transpose(2, 3).flatten(1, 2)], 2)
        y, state = self.gru(self.conv(x).transpose(1, 2), state)
        return self.head(y), k[:, :, 4:], v[:, :, 4:], x[:, :, -2:], state


def write(kind: type[Model], path: Path) -> None:
    torch.manual_seed(0)
    example = []
    for name, dims in kind.ports.items():
        shape = [{"batch": 3, "length": 9}.get(size, size) for size in dims]
        example.append({"input_ids": torch.randint(50, shape), "attention_mask": torch.ones(shape).long()}.get(name, torch.rand(shape)))
    axes = {name: {axis: size for axis, size in enumerate(dims) if isinstance(size, str)} for name, dims in kind.ports.items()}
    torch.onnx.export(kind().eval(), tuple(example), path, input_names=list(kind.ports), dynamic_axes=axes, opset_version=17, dynamo=False)
    first, dims = next(iter(kind.ports.items()))
    notes: dict[str, Any] = {"inputs": {name: {"shape": dims, "range": [0, 49 if name == "input_ids" else 1]} for name, dims in kind.ports.items()}}
    if "length" in dims:
        sizes = ",".join(str({"batch": "?", "length": f"..{LONGEST}"}.get(size, size)) for size in dims)
        notes |= {"lengths": [1, LONGEST], "flags": ["--shape", f"{first}={sizes}"]}
    path.with_suffix(".yaml").write_text(yaml.safe_dump(notes))


def main(folder: Path, names: list[str]) -> None:
    warnings.simplefilter("ignore")
    folder.mkdir(parents=True, exist_ok=True)
    for kind in Model.__subclasses__():
        if (name := kind.__name__.lower()) in names or not names:
            write(kind, folder / f"{name}.onnx")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:]) if sys.argv[1:] else sys.exit(__doc__)
