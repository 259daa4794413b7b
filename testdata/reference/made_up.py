"""Writes made-up data and models, for interfaces.py. Each kind of data has two classes that a network can learn."""

import json
import wave
from pathlib import Path

import numpy as np
import onnx
import pandas
import safetensors.numpy
from onnx import helper, numpy_helper
from PIL import Image

SERIES = (16, 128)  # channels and steps
WORDS = 22  # in a text
DETECTOR_SIDE = 320


def table(path: Path, rows: int) -> None:
    random = np.random.default_rng(rows)
    frame = pandas.DataFrame({f"x{i}": random.normal(50, 10, rows).round(3) for i in range(8)})
    frame["visits"] = random.integers(0, 500, rows)
    frame["colour"] = random.choice(["red", "green", "blue"], rows)
    frame["city"] = random.choice([f"town {i}" for i in range(40)], rows)
    frame["label"] = np.where(frame.x0 + 10 * (frame.colour == "red") > frame.x1, "yes", "no")
    writers = {".csv": frame.to_csv, ".xlsx": frame.to_excel, ".parquet": frame.to_parquet}
    if path.suffix == ".jsonl":
        frame.to_json(path, orient="records", lines=True)
    else:
        writers[path.suffix](path, index=False)


def place_of(folder: Path, number: int, suffix: str) -> Path:
    path = folder / ("even", "odd")[number % 2] / f"{number}{suffix}"
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def pictures(folder: Path, count: int) -> None:
    random = np.random.default_rng(count)
    for number in range(count):
        coarse = random.integers(0, 160, (30, 40, 3), np.uint8)
        coarse[..., number % 2] += 90
        Image.fromarray(coarse).resize((640, 480), Image.Resampling.BILINEAR).save(place_of(folder, number, ".jpg"))


def sounds(folder: Path, count: int) -> None:
    random, rate = np.random.default_rng(count), 16000
    for number in range(count):
        tone = np.sin(np.arange(rate) * random.uniform(0.1, 0.2) * (1 + 3 * (number % 2)))
        with wave.open(str(place_of(folder, number, ".wav")), "wb") as file:
            file.setparams((1, 2, rate, 0, "NONE", ""))
            file.writeframes((8000 * tone + random.normal(0, 500, rate)).astype("<i2").tobytes())


def series(count: int) -> np.ndarray:
    return np.random.default_rng(count).standard_normal((count, *SERIES), np.float32)


def arrays(path: Path, count: int) -> None:
    x = series(count)
    np.savez(path, x=x, y=(x[:, 0].mean(1) > 0).astype(np.int64))


def sequences(path: Path, count: int) -> None:
    """With a class at every position. The lengths average three quarters of the longest."""
    x = series(count)
    np.savez(path, x=x, lengths=np.resize([SERIES[1], SERIES[1] // 2], count), y=(x[:, 0] > 0).astype(np.int64))


def texts(path: Path, count: int) -> None:
    words = np.random.default_rng(count).integers(0, 30000, (count, WORDS))
    path.write_text("".join(" ".join(f"w{word}" for word in line) + "\n" for line in words))


def detector(path: Path) -> None:
    """A backbone of ten convolutions, with a head at each of its last three strides."""
    random, nodes, constants, outputs = np.random.default_rng(0), [], [], []

    def conv(x: str, name: str, shape: tuple[int, int, int, int], stride: int = 1) -> str:
        weight = random.standard_normal(shape, np.float32) * (2 / np.prod(shape[1:])) ** 0.5
        constants.append(numpy_helper.from_array(weight.astype(np.float32), name + ".weight"))
        nodes.append(helper.make_node("Conv", [x, name + ".weight"], [name], strides=[stride] * 2, pads=[shape[2] // 2] * 4))
        return name

    x, channels = "image", 3
    for stage, filters in enumerate([16, 32, 64, 96, 128], 1):
        for stride in (2, 1):
            nodes.append(helper.make_node("Relu", [conv(x, f"conv{stage}_{stride}", (filters, channels, 3, 3), stride)], [x := f"relu{stage}_{stride}"]))
            channels = filters
        if stage >= 3:
            side = DETECTOR_SIDE >> stage
            outputs.append(helper.make_tensor_value_info(conv(x, f"grid{stage}", (16, channels, 1, 1)), onnx.TensorProto.FLOAT, ["n", 16, side, side]))
    image = helper.make_tensor_value_info("image", onnx.TensorProto.FLOAT, ["n", 3, DETECTOR_SIDE, DETECTOR_SIDE])
    onnx.save(helper.make_model(helper.make_graph(nodes, "detector", [image], outputs, constants), opset_imports=[helper.make_opsetid("", 17)]), path)


def embedder(folder: Path) -> None:
    """A Hugging Face folder with MiniLM's shape."""
    random, tensors, width, hidden, layers = np.random.default_rng(0), {}, 384, 1536, 6
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *(f"w{word}" for word in range(30000))]

    def add(name: str, *shape: int, bias: bool = True) -> None:
        tensors[name + ".weight"] = 0.03 * random.standard_normal(shape, np.float32) + (len(shape) == 1)
        if bias:
            tensors[name + ".bias"] = np.zeros(shape[0], np.float32)

    for name, rows in {"word": len(vocabulary), "position": 128, "token_type": 2}.items():
        add(f"embeddings.{name}_embeddings", rows, width, bias=False)
    add("embeddings.LayerNorm", width)
    shapes = {f"attention.{name}": (width, width) for name in ("self.query", "self.key", "self.value", "output.dense")}
    shapes |= {"attention.output.LayerNorm": (width,), "intermediate.dense": (hidden, width), "output.dense": (width, hidden), "output.LayerNorm": (width,)}
    for layer in range(layers):
        for name, shape in shapes.items():
            add(f"encoder.layer.{layer}.{name}", *shape)
    folder.mkdir()
    safetensors.numpy.save_file(tensors, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps({
        "model_type": "bert", "architectures": ["BertModel"], "vocab_size": len(vocabulary), "hidden_size": width, "intermediate_size": hidden,
        "num_hidden_layers": layers, "num_attention_heads": 12, "max_position_embeddings": 128}))
    (folder / "tokenizer.json").write_text(json.dumps({
        "normalizer": {"type": "BertNormalizer", "clean_text": True, "handle_chinese_chars": True, "lowercase": True}, "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 2], "sep": ["[SEP]", 3]},
        "model": {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##", "max_input_chars_per_word": 100,
                  "vocab": {word: number for number, word in enumerate(vocabulary)}}}))
