"""Times each feature through every interface, on a small and a large input: interfaces [FEATURE...] [--keep FOLDER].

A gap is an interface's processor time over that of the network and of unavoidable decoding. Decoding is the standard
library's: a JPEG's pixels, an archive's members, and for any table the numbers of its CSV. It needs Linux.
"""

import argparse
import http.client
import json
import os
import resource
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import made_up
import product

TAGGER = """
input: {shape: [16, 128], ragged: true}
layers:
  - dense: {units: 64, activation: relu}
  - conv: {filters: 64, kernel: 3, padding: 1, activation: relu}
  - dense: {units: 8}
loss: cross_entropy
train: {optimizer: adam, lr: 0.003, batch: 32, epochs: 1}
"""
SPEC, WEIGHTS = "net/model.yaml", "net/model.safetensors"


@dataclass
class Feature:
    write: Callable[[Path, int], None]
    counts: tuple[int, int]  # of samples
    suffixes: tuple[str, ...] = ("",)  # of its formats; a folder has none
    spec: str = ""  # or else init writes one, unless there is a model to import
    model: Callable[[Path], None] | None = None
    int8: bool = False
    raw: bool = True  # the package reads such files
    formats: list[str] = field(default_factory=list)
    length: int = 0  # of a ragged sample, on average


FEATURES = {
    "tables": Feature(made_up.table, (500, 50_000), (".csv", ".xlsx", ".parquet", ".jsonl"), formats=["--formats", "json,parquet,xlsx"]),
    "pictures": Feature(made_up.pictures, (20, 200)),
    "detection": Feature(made_up.pictures, (4, 40), model=made_up.detector),
    "sounds": Feature(made_up.sounds, (40, 400)),
    "arrays": Feature(made_up.arrays, (100, 1500), (".npz",), raw=False),
    "sequences": Feature(made_up.sequences, (100, 1500), (".npz",), spec=TAGGER, raw=False, length=96),
    "text": Feature(made_up.texts, (10, 300), (".txt",), model=made_up.embedder, length=made_up.WORDS + 2),
    "int8-detection": Feature(made_up.pictures, (4, 40), model=made_up.detector, int8=True),
    "int8-text": Feature(made_up.texts, (10, 300), (".txt",), model=made_up.embedder, length=made_up.WORDS + 2, int8=True),
}


class Cost(NamedTuple):
    wall: float  # seconds
    processor: float
    megabytes: float  # the most that was resident in any one process


class Request(NamedTuple):
    route: str
    body: bytes
    headers: dict[str, str]


def measure(*command: Any) -> tuple[Cost, bytes]:
    """GNU time starts the command, because a child of Python's would count Python's memory as its own."""
    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start, before = time.perf_counter(), used()
    output = product.run(os.environ["GNU_TIME"], "-f", "%M", "-o", "peak.txt", *command)
    return Cost(time.perf_counter() - start, used() - before, int(Path("peak.txt").read_text()) / 1000), output


def command(*words: Any) -> None:
    """Times the second run, when the caches of Go and kiln are warm."""
    product.run(product.KILN, *words)
    cost, _ = measure(product.KILN, *words)
    label = " ".join(str(word) for word in words if word not in (SPEC, WEIGHTS, "-w", "-o"))
    print(f"  {label:60}{cost.wall:7.2f} s{cost.processor:7.2f} s busy{cost.megabytes:6.0f} MB", flush=True)


def prepare(feature: Feature) -> str:
    """Takes the feature through the commands, and returns the weights of the binary and the package."""
    smallest = f"{feature.counts[0]}{feature.suffixes[0]}"
    Path("net").mkdir(exist_ok=True)
    if feature.model:
        if not Path("original").exists():
            feature.model(Path("original"))
        command("import", "original", "-o", "net")
    for data in [] if feature.model else [smallest, *(f"{feature.counts[1]}{suffix}" for suffix in feature.suffixes)]:
        if feature.spec:
            Path(SPEC).write_text(feature.spec)
        else:
            command("init", data, "-o", SPEC)
        command("train", SPEC, "--data", data, "--epochs", 1, "-o", WEIGHTS)
        command("eval", SPEC, "-w", WEIGHTS, data)
    weights = "int8.safetensors" if feature.int8 else WEIGHTS
    if feature.int8:
        command("quantize", SPEC, "-w", WEIGHTS, "--data", smallest, "--max-loss", 100, "-o", weights)
    else:
        command("export", SPEC, "-w", weights, "-o", "net.onnx")
    command("build", SPEC, "-w", weights, "-o", "binary")
    command("gen", SPEC, "-w", weights, "-o", "generated")
    shutil.rmtree("probe", ignore_errors=True)
    product.build_probe(Path(SPEC), Path(weights), Path(), *feature.formats, source="interfaces.go.txt")
    return weights


def probe(*words: Any) -> Cost:
    cost, output = measure("probe/probe", *words)
    wall, processor = map(float, output.split())
    return Cost(wall, processor, cost.megabytes)


def made_up_ports(count: int, length: int) -> dict[str, dict[str, Any]]:
    ports = json.loads(product.run("./binary", "info", "--json"))["inputs"]
    return {port["name"]: {"shape": [{-1: count, -2: length}.get(size, size) for size in port["shape"]], "type": port["type"],
                           "value": length if port["name"] == "lengths" else 1} for port in ports}


def infer_requests(count: int, length: int) -> list[Request]:
    """Asks for the network's own outputs, with binary tensors both ways, in requests of a few megabytes."""
    about = json.loads(product.run("./binary", "info", "--json"))

    def request(samples: int) -> Request:
        tensors = {name: np.full(port["shape"], port["value"], port["type"]) for name, port in made_up_ports(samples, length).items()}
        inputs = [{"name": name, "shape": x.shape, "datatype": x.dtype.name.replace("float", "fp").upper(), "parameters": {"binary_data_size": x.nbytes}}
                  for name, x in tensors.items()]
        head = json.dumps({"inputs": inputs, "outputs": [{"name": port["name"], "parameters": {"binary_data": True}} for port in about["outputs"]]}).encode()
        return Request(f"/v2/models/{about['name']}/infer", b"".join([head, *(x.tobytes() for x in tensors.values())]), {"Inference-Header-Content-Length": str(len(head))})

    most = min(count, max(1, 4_000_000 // len(request(1).body)))
    return [request(most)] * (count // most) + ([request(count % most)] if count % most else [])


def predict(count: int, *words: Any) -> Cost:
    product.run(*words)
    cost, output = measure(*words)
    assert output.count(b"\n") == count, words
    return cost


def serve(requests: list[Request]) -> Cost:
    """One client posts each request in turn. The processor time is the server's alone."""
    with subprocess.Popen(["./binary", "serve", "--listen", "127.0.0.1:0"], stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr
        try:
            client = http.client.HTTPConnection(server.stderr.readline().split("//")[-1].strip())
            status = Path(f"/proc/{server.pid}")

            def post_all() -> None:
                for request in requests:
                    client.request("POST", *request)
                    answer = (response := client.getresponse()).read()
                    assert response.status == http.client.OK, answer[:300]

            def used() -> float:
                return sum(int(task.read_text().split()[0]) for task in status.glob("task/*/schedstat")) / 1e9

            post_all()
            passes, start, before = 0, time.perf_counter(), used()
            while time.perf_counter() - start < 0.2:
                post_all()
                passes += 1
            peak = int((status / "status").read_text().split("VmHWM:")[1].split()[0])
            return Cost((time.perf_counter() - start) / passes, (used() - before) / passes, peak / 1000)
        finally:
            server.terminate()


def time_interfaces(feature: Feature, weights: str, data: Path, count: int) -> dict[str, float]:
    files = sorted(data.glob("*/*")) or [data]
    decoded = [*files, data.with_suffix(".csv")] if feature.formats and data.suffix != ".csv" else files
    costs = {"Run": probe("run", json.dumps(made_up_ports(count, feature.length))), "decoding": probe("decode", *decoded)}
    floor = sum(cost.processor for cost in costs.values())
    interfaces = {"package": probe("raw", *files)} if feature.raw else {}
    interfaces["kiln predict"] = predict(count, product.KILN, "predict", SPEC, "-w", weights, "--json", data)
    interfaces["binary"] = predict(count, "./binary", "predict", "--json", data)
    interfaces["/predict"] = serve([Request("/predict", file.read_bytes(), {}) for file in files])
    gaps = {name: cost.processor / floor for name, cost in interfaces.items()}
    if data.suffix == feature.suffixes[0]:  # tensors are the same whatever the format, and need no decoding
        interfaces["/infer"] = serve(infer_requests(count, feature.length))
        gaps["/infer"] = interfaces["/infer"].processor / costs["Run"].processor
    for name, cost in (costs | interfaces).items():
        gap = f"{gaps[name]:8.1f}x" if name in gaps else ""
        print(f"  {data.name:16}{name:14}{1e6 * cost.wall / count:11.2f} µs{1e6 * cost.processor / count:11.2f} µs busy{cost.megabytes:6.0f} MB{gap}", flush=True)
    return gaps


def time_feature(feature: Feature) -> dict[str, float]:
    """Returns the gaps on the large inputs. On the small ones they are mostly the start of a process."""
    inputs = {Path(f"{count}{suffix}"): count for suffix in feature.suffixes for count in feature.counts}
    for data, count in inputs.items():
        if not data.exists():
            feature.write(data, count)
    weights, gaps = prepare(feature), {}
    for data, count in inputs.items():
        found = time_interfaces(feature, weights, data, count)
        if count == max(feature.counts):
            gaps |= {f"{data.suffix} through {name}".strip(): gap for name, gap in found.items()}
    return gaps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", nargs="*", metavar="FEATURE", help=", ".join(FEATURES))
    parser.add_argument("--keep", type=Path, help="work there, and reuse the inputs that are there")
    options = parser.parse_args()
    if set(options.features) - set(FEATURES):
        parser.error("the features are " + ", ".join(FEATURES))
    product.KILN, gaps = os.path.abspath(shutil.which(product.KILN) or product.KILN), {}
    with tempfile.TemporaryDirectory() as scratch:
        root = (options.keep or Path(scratch)).resolve()
        for name in options.features or FEATURES:
            print(f"{name}: the commands, and then the time for each sample", flush=True)
            (root / name).mkdir(parents=True, exist_ok=True)
            os.chdir(root / name)
            gaps |= {f"{name} {row}": gap for row, gap in time_feature(FEATURES[name]).items()}
    print("the widest gaps on large inputs:", *(f"{gaps[row]:6.1f}x  {row}" for row in sorted(gaps, key=gaps.__getitem__)[:-9:-1]), sep="\n")


if __name__ == "__main__":
    main()
