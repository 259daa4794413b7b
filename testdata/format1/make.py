"""Writes this folder's data, weights, checkpoints and answers with the kiln that it is given."""

import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper
from PIL import Image

KILN = sys.argv[1]
random = np.random.default_rng(1)


def kiln(line):
    return subprocess.run([KILN, *line.split()], check=True, stdout=subprocess.PIPE).stdout


def write_table(path, rows):
    lines = ["length,mass,colour,ripe,price,grade"]
    for row in range(rows):
        length, mass = random.normal(12, 3), random.lognormal(5, 0.8)
        colour, ripe = random.choice(3, p=[0.2, 0.5, 0.3]), random.integers(2)
        price = 40 * length + 0.5 * mass + 90 * colour + 60 * ripe + random.normal(0, 10)
        cells = [
            "" if row % 7 == 3 else f"{length:.2f}",
            "NA" if row % 11 == 5 else f"{mass:.1f}",
            "" if row % 13 == 6 else ["red", "green", "blue"][colour],
            ["no", "yes"][ripe],
            f"{price:.2f}",
            ["low", "mid", "high"][np.searchsorted([620, 760], price)],
        ]
        lines.append(",".join(cells))
    Path(path).write_text("\n".join(lines) + "\n")


def write_pictures():
    for channel, name in enumerate(["warm", "leafy", "cool"]):
        Path("pictures", name).mkdir(parents=True, exist_ok=True)
        for number, size in enumerate([(8, 8), (10, 14), (12, 9)]):
            pixels = random.integers(0, 160, (*size, 3), dtype=np.uint8)
            pixels[..., channel] += 90
            Image.fromarray(pixels).save(f"pictures/{name}/{number}.png")


def write_arrays():
    y = np.arange(48) % 3
    waves = np.sin(np.arange(12) * (0.4 + 0.5 * y)[:, None, None] + random.uniform(0, 1, (48, 2, 1)))
    x = (waves + random.normal(0, 0.3, waves.shape)).astype(np.float32)
    np.savez("signals.npz", x=x, y=y)
    np.save("signals.npy", x[:6])
    x = (random.integers(0, 150, (24, 6, 6)) + 100 * (np.arange(6) // 2 == y[:24, None, None])).astype(np.uint8)
    np.savez("bytes.npz", x=x, y=y[:24])
    np.save("bytes.npy", x[:6])


def write_model():
    shapes = {"c.weight": (4, 3, 3, 3), "c.bias": (4,), "fc.weight": (3, 4), "fc.bias": (3,)}
    constants = [numpy_helper.from_array(random.normal(0, 0.3, s).astype(np.float32), n) for n, s in shapes.items()]
    nodes = [
        helper.make_node("Conv", ["x", "c.weight", "c.bias"], ["a"]),
        helper.make_node("Relu", ["a"], ["b"]),
        helper.make_node("GlobalAveragePool", ["b"], ["c"]),
        helper.make_node("Flatten", ["c"], ["d"]),
        helper.make_node("Gemm", ["d", "fc.weight", "fc.bias"], ["y"], transB=1),
    ]
    x = helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, ["n", 3, 8, 8])
    y = helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, ["n", 3])
    graph = helper.make_graph(nodes, "tiny", [x], [y], constants)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), "tiny.onnx")


def interrupt(name, data):
    """The runs take milliseconds, so this tries until the signal arrives during one."""
    command = [KILN, "train", f"{name}.yaml", "--data", data, "-o", name]
    while True:
        with subprocess.Popen(command, stdout=subprocess.PIPE) as run:
            run.stdout.readline()
            time.sleep(0.001)
            run.send_signal(signal.SIGINT)
            run.communicate()
        if run.returncode == 130:
            return
        Path(name).unlink()


write_table("fruit.csv", 120)
write_table("new.csv", 8)
write_pictures()
write_arrays()
write_model()
training = {
    "grade": "fruit.csv",
    "price": "fruit.csv",
    "pictures": "pictures",
    "signals": "signals.npz",
    "bytes": "bytes.npz",
}
for name, data in training.items():
    kiln(f"train {name}.yaml --data {data} -o {name}.safetensors")
for name in ["grade", "price", "signals"]:
    interrupt(name, training[name])
kiln("quantize signals.yaml -w signals.safetensors --data signals.npz --all --max-loss 10 -o int8.safetensors")
kiln("import tiny.onnx --mean 0.4,0.5,0.6 --std 0.25 --classes a,b,c -o imported")
Path("tiny.onnx").unlink()
for name, arguments in {
    "grade": "grade.yaml -w grade.safetensors new.csv",
    "price": "price.yaml -w price.safetensors new.csv",
    "pictures": "pictures.yaml -w pictures.safetensors pictures",
    "signals": "signals.yaml -w signals.safetensors signals.npy",
    "bytes": "bytes.yaml -w bytes.safetensors bytes.npy",
    "int8": "signals.yaml -w int8.safetensors signals.npy",
    "imported": "imported/model.yaml -w imported/model.safetensors pictures",
}.items():
    Path(f"{name}.jsonl").write_bytes(kiln(f"predict {arguments} --json"))
