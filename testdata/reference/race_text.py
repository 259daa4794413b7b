"""Races kiln from strings to vectors against tokenizers with ONNX Runtime: race_text DATA [--rounds N] [--keep FOLDER].

DATA is the folder text/. The model has MiniLM's shape and random weights. First the package, the server
through OpenAI's client, and the peer must agree. The server's 64 clients share its cores.
"""

import argparse
import csv
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import onnxruntime
import openai
import tokenizers

import product

TEXTS, LONGEST, CLIENTS = 512, 128, 64
THREADS = len(os.sched_getaffinity(0))
Embedder = Callable[[list[str]], np.ndarray]


def peer_embedder(hub: Path) -> Embedder:
    tokenizer = tokenizers.Tokenizer.from_file(str(hub / "tokenizer.json"))
    tokenizer.enable_padding()
    tokenizer.enable_truncation(LONGEST)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    session = onnxruntime.InferenceSession(hub / "onnx/model.onnx", options)

    def embed(texts: list[str]) -> np.ndarray:
        tokens = tokenizer.encode_batch_fast(texts) if len(texts) > 1 else [tokenizer.encode(texts[0])]
        ids, mask = np.array([t.ids for t in tokens]), np.array([t.attention_mask for t in tokens])
        vectors = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)})[0]
        sums = (mask[:, None].astype(np.float32) @ vectors)[:, 0]
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)

    return embed


def in_sorted_groups(embed: Embedder, size: int) -> Embedder:
    """Spares the peer most of its padding."""
    def grouped(texts: list[str]) -> np.ndarray:
        order = np.argsort([len(text) for text in texts])
        return np.concatenate([embed([texts[i] for i in order[start:start + size]]) for start in range(0, len(texts), size)])[np.argsort(order)]

    return grouped


def peer_rate(embed: Embedder, texts: list[str], batch: int) -> float:
    embed(texts[:batch])
    start = time.perf_counter()
    for i in range(0, len(texts), batch):
        embed(texts[i:i + batch])
    return len(texts) / (time.perf_counter() - start)


@contextmanager
def serving(binary: Path) -> Iterator[str]:
    with subprocess.Popen([binary, "serve", "--listen", "127.0.0.1:0"], stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr
        try:
            yield server.stderr.readline().split()[-1] + "/v1"
        finally:
            server.terminate()


def check_client(url: str, texts: list[str], want: np.ndarray) -> None:
    client = openai.OpenAI(base_url=url, api_key="unused", max_retries=0)
    name = client.models.list().data[0].id
    for options in ({}, {"encoding_format": "float"}):
        answer = client.embeddings.create(model=name, input=texts, **options)
        np.testing.assert_allclose([item.embedding for item in answer.data], want, atol=1e-4)
    assert getattr(client.embeddings.create(model=name, input="word " * 500).data[0], "truncated", False)
    try:
        client.embeddings.create(model=name, input=[[1, 2]])
    except openai.BadRequestError:
        print(f"openai {openai.__version__} works against serve")
    else:
        raise AssertionError("ids were taken for text")


def prepare(data: Path, folder: Path) -> None:
    product.run(Path(__file__).parent / "folders", data, "--minilm", folder)
    spec, weights = folder / "net/model.yaml", folder / "net/model.safetensors"
    product.run(product.KILN, "import", folder / "hub", "-o", folder / "net")
    product.run(product.KILN, "build", spec, "--weights", weights, "-o", folder / "bin")
    product.build_probe(spec, weights, folder, source="text.go.txt")


def first_answer_seconds(binary: Path) -> float:
    start = time.perf_counter()
    product.run(binary, "predict", stdin=b"Are we there yet?\n")
    return time.perf_counter() - start


def parse_options(description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="build there, or reuse what was built there")
    return parser.parse_args()


def read_texts(data: Path) -> list[str]:
    with (data / "sms_spam.csv").open() as file:
        return [row["text"] for row in csv.DictReader(file)]


def main() -> None:
    options = parse_options(__doc__)
    texts = read_texts(options.data)[:TEXTS]
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        if not (folder / "probe/probe").exists():
            prepare(options.data, folder)
        race(folder, texts, options.rounds)


def race(folder: Path, texts: list[str], rounds: int) -> None:
    def probe(*words: object, count: int = TEXTS) -> float:
        return json.loads(product.run(folder / "probe/probe", *words, stdin=json.dumps(texts[:count]).encode()))

    embed = peer_embedder(folder / "hub")
    np.testing.assert_allclose(probe("vectors", count=32), embed(texts[:32]), atol=1e-4)
    with serving(folder / "bin") as url:
        check_client(url, texts[:32], embed(texts[:32]))
        runners: dict[str, Callable[[], float]] = {
            "kiln, 1": lambda: probe("batch", 1), "peer, 1": lambda: peer_rate(embed, texts, 1),
            "kiln, 32": lambda: probe("batch", 32), "peer, 32": lambda: peer_rate(embed, texts, 32),
            "peer, 32 sorted into fours": lambda: peer_rate(in_sorted_groups(embed, 4), texts, 32),
            "server": lambda: probe("clients", CLIENTS, url + "/embeddings"),
        }
        results = [{name: run() for name, run in runners.items()} for _ in range(rounds)]
    if not results:
        return
    rate = {name: statistics.median(result[name] for result in results) for name in runners}
    print(f"texts a second on {THREADS} cores:", *(f"{name:28}{value:8.0f}" for name, value in rate.items()), sep="\n  ")
    print(f"one at a time {rate['kiln, 1'] / rate['peer, 1']:.2f}x; 32 at a time {rate['kiln, 32'] / rate['peer, 32']:.2f}x, "
          f"or {rate['kiln, 32'] / rate['peer, 32 sorted into fours']:.2f}x if the peer sorts them")
    print(f"{CLIENTS} clients get {rate['server'] / rate['kiln, 32']:.0%} of the batch rate")
    print(f"the binary starts, answers and ends in {1000 * statistics.median(first_answer_seconds(folder / 'bin') for _ in range(5)):.0f} ms")


if __name__ == "__main__":
    main()
