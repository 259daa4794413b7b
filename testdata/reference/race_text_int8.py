"""Races int8 against kiln's float32 and ONNX Runtime's dynamic quantisation: race_text_int8 DATA [--rounds N] [--keep FOLDER].

The model has MiniLM's shape and random weights. It is calibrated on some SMS texts, and judged by the cosine
to float32 on others: as it is, and with a few channels planted 50 times larger than the rest.
"""

import json
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
from onnxruntime import quantization
from safetensors.numpy import load_file, save_file

import product
import race_text

PLANTED, FACTOR, LEAST_COSINE = [7, 130, 301], 50, 0.995


def plant(hub: Path, to: Path, balanced: bool) -> None:
    """Enlarges some channels of each hidden layer, and of the norms. Or, if balanced, of the hidden layers and the
    values, whose readers' weights shrink to match: the other channels then matter as much as before, and must not be rounded away."""
    shutil.copytree(hub, to, ignore=shutil.ignore_patterns("onnx"))
    tensors = {name: value.copy() for name, value in load_file(hub / "model.safetensors").items()}
    for name, value in tensors.items():
        if "intermediate" in name or ("self.value" if balanced else "attention.output.LayerNorm") in name:
            value[PLANTED] *= FACTOR
        if balanced and name.endswith("output.dense.weight"):
            value[:, PLANTED] /= FACTOR
    save_file(tensors, to / "model.safetensors", {"format": "pt"})


def build(hub: Path, folder: Path, calibration: Path) -> None:
    """Builds a probe in each precision."""
    spec, weights = folder / "net/model.yaml", {"float32": folder / "net/model.safetensors", "int8": folder / "int8.safetensors"}
    product.run(product.KILN, "import", hub, "-o", folder / "net")
    report = json.loads(product.run(product.KILN, "quantize", spec, "--weights", weights["float32"], "--data", calibration, "--json", "-o", weights["int8"]))
    print(f"{folder.name}: {sum(layer['int8'] for layer in report['layers'])} of {len(report['layers'])} layers in int8", flush=True)
    for precision, path in weights.items():
        (folder / precision).mkdir()
        product.build_probe(spec, path, folder / precision, source="text.go.txt")


def prepare(data: Path, folder: Path, calibration: list[str]) -> None:
    product.run(Path(__file__).parent / "folders", data, "--minilm", folder)
    (folder / "texts.txt").write_text("".join(" ".join(text.split()) + "\n" for text in calibration))
    build(folder / "hub", folder / "plain", folder / "texts.txt")
    for name in ("planted", "balanced"):
        plant(folder / "hub", folder / name / "hub", name == "balanced")
        build(folder / name / "hub", folder / name, folder / "texts.txt")
    (folder / "peer/onnx").mkdir(parents=True)
    shutil.copy(folder / "hub/tokenizer.json", folder / "peer")
    quantization.quantize_dynamic(folder / "hub/onnx/model.onnx", folder / "peer/onnx/model.onnx", weight_type=quantization.QuantType.QInt8)


def probe(folder: Path, texts: list[str], *words: object) -> np.ndarray:
    return np.array(json.loads(product.run(folder / "probe/probe", *words, stdin=json.dumps(texts).encode())))


def cosines(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return (a * b).sum(1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)


def check(folder: Path, texts: list[str]) -> bool:
    passed = True
    for name in ("plain", "planted", "balanced"):
        exact, rounded = (probe(folder / name / precision, texts, "vectors") for precision in ("float32", "int8"))
        whole, centred = cosines(exact, rounded), cosines(exact - exact.mean(0), rounded - exact.mean(0))  # random weights make all texts alike
        print(f"{name}: cosine {whole.mean():.5f}, at least {whole.min():.5f}; about the mean vector {centred.mean():.5f}", flush=True)
        passed &= whole.mean() >= LEAST_COSINE
    return passed


def race(folder: Path, texts: list[str], rounds: int) -> None:
    peer = race_text.peer_embedder(folder / "peer")
    for batch in (1, 32):
        peers = [peer] if batch == 1 else [peer, race_text.in_sorted_groups(peer, 4)]
        rates = [[*(float(probe(folder / "plain" / precision, texts, "batch", batch)) for precision in ("int8", "float32")),
                  max(race_text.peer_rate(way, texts, batch) for way in peers)] for _ in range(rounds)]
        own, exact, theirs = map(statistics.median, zip(*rates))
        print(f"{batch} at a time on {race_text.THREADS} cores: int8 {own:,.0f}/s, {own / exact:.2f}x float32, {own / theirs:.2f}x ONNX Runtime")


def main() -> int:
    options = race_text.parse_options(__doc__)
    texts = race_text.read_texts(options.data)
    tested, calibration = texts[:race_text.TEXTS], texts[-race_text.TEXTS:]
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        if not (folder / "peer").exists():
            prepare(options.data, folder, calibration)
        passed = check(folder, tested)
        if options.rounds:
            race(folder, tested, options.rounds)
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
