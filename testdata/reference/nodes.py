"""Runs ONNX's own node tests, from the onnx package. Each must be right or refused, and never wrong.

A case is imported with all its inputs as ports, and again with all but the first as weights. What
imports is exported, and run by ONNX Runtime against the stored outputs. Every --every'th such case
also goes through generated code. Exits 1 if any is wrong.
"""

import argparse
import collections
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper

import product

CASES = Path(onnx.__file__).parent / "backend/test/data/node"
Tensors = dict[str, np.ndarray]


def stored(case: Path, role: str, ports: list[onnx.ValueInfoProto]) -> Tensors:
    """Sequences and optionals are left out, so a model that imports with one is found wrong."""
    return {port.name: numpy_helper.to_array(onnx.load_tensor(case / f"test_data_set_0/{role}_{i}.pb"))
            for i, port in enumerate(ports) if port.type.HasField("tensor_type")}


def is_half(value: np.ndarray) -> bool:
    return value.dtype.name in ("float16", "bfloat16")


def as_port(value: np.ndarray) -> np.ndarray:
    return value.astype(np.float32) if is_half(value) or value.dtype.kind == "f" else value


def compare(stage: str, got: Tensors, expected: Tensors, halves: bool) -> None:
    for name, stored_value in expected.items():
        value = as_port(stored_value)
        if name not in got or got[name].shape != value.shape or got[name].dtype != value.dtype:
            raise RuntimeError(f"{stage}: output {name} is missing, or not {value.dtype} {list(value.shape)}")
        tolerance = (1e-2 if halves else 1e-4) * (value.dtype.kind == "f")
        if not np.allclose(got[name], value, rtol=10 * tolerance, atol=tolerance, equal_nan=True):
            raise RuntimeError(f"{stage}: output {name} differs")


def imports(model: onnx.ModelProto, inputs: Tensors, folder: Path) -> str:
    """Returns the refusal, if there is one."""
    onnx.save(model, folder / "case.onnx")
    shapes = [f"--shape={name}={','.join(map(str, value.shape))}" for name, value in inputs.items()]
    done = subprocess.run([product.KILN, "import", folder / "case.onnx", *shapes, "-o", folder], capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1) or "goroutine " in done.stderr:
        raise RuntimeError(f"import crashed: {done.stderr[:600]}")
    return done.stderr.strip() if done.returncode else ""


def judge(inputs: Tensors, expected: Tensors, folder: Path, compiles: bool) -> None:
    halves, call = any(map(is_half, [*inputs.values(), *expected.values()])), {name: as_port(value) for name, value in inputs.items()}
    spec, weights = folder / "model.yaml", folder / "model.safetensors"
    product.run(product.KILN, "export", spec, "--weights", weights, "-o", folder / "again.onnx")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    session = onnxruntime.InferenceSession(folder / "again.onnx", options)
    compare("export", dict(zip([port.name for port in session.get_outputs()], session.run(None, call))), expected, halves)
    if compiles:
        compare("generated code", product.call(product.build_probe(spec, weights, folder, source="run.go.txt"), [call])[0], expected, halves)


def run_case(case: Path, compiles: bool = False) -> tuple[str, str]:
    """Returns right, refused or wrong, and why."""
    model = onnx.load(case / "model.onnx")
    inputs, expected = stored(case, "input", list(model.graph.input)), stored(case, "output", list(model.graph.output))
    refusals = []
    for count in sorted({len(inputs), min(1, len(inputs))}, reverse=True):
        ports = dict(list(inputs.items())[:count])
        model.graph.initializer.extend(numpy_helper.from_array(value, name) for name, value in inputs.items() if name not in ports)
        with tempfile.TemporaryDirectory() as folder:
            try:
                refusals.append(imports(model, ports, Path(folder)))
                if not refusals[-1]:
                    judge(ports, expected, Path(folder), compiles)
            except Exception as fault:  # noqa: BLE001 (ONNX Runtime's errors have no common class)
                return "wrong", str(fault)
    return ("refused", refusals[-1]) if all(refusals) else ("right", "")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pattern", nargs="?", default="*", help="of the cases' names, as in 'test_resize*'")
    parser.add_argument("--every", type=int, default=20, help="0 compiles none")
    parser.add_argument("--refusals", action="store_true", help="print them too")
    options = parser.parse_args()
    cases = sorted(CASES.glob(options.pattern))
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = dict(zip(cases, pool.map(run_case, cases, chunksize=8)))
        sample = [case for case in cases if results[case][0] == "right"][::options.every] if options.every else []
        results |= zip(sample, pool.map(run_case, sample, [True] * len(sample)))
    for case, (verdict, cause) in results.items():
        if verdict == "wrong" or verdict == "refused" and options.refusals:
            print(f"{case.name}: {verdict}: {cause}")
    counts = collections.Counter(verdict for verdict, _ in results.values())
    print(f"onnx {onnx.__version__}, {len(cases)} cases: {counts['right']} right, {counts['refused']} refused, {counts['wrong']} wrong;",
          f"{len(sample)} through generated code")
    return int(counts["wrong"] > 0)


if __name__ == "__main__":
    sys.exit(main())
