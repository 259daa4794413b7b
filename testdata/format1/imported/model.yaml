# Imported from ONNX.
# Scaling: (x - mean) / std, from --mean and --std. Image files are read as 0 to 1.
name: tiny
input: {shape: [3, 8, 8], mean: [0.4, 0.5, 0.6], std: 0.25}
classes: [a, b, c]
layers:
  - conv: {name: c, filters: 4, kernel: 3, activation: relu}
  - global_avgpool
  - dense: {name: fc, units: 3}
loss: cross_entropy
