# Winograd on planes and in pieces, last vectors that are stacked, and slopes that are stored.
name: pieces
input: {shape: [3, 27, 41]}
layers:
  - conv: {name: planar, filters: 20, kernel: [7, 5], stride: [1, 2], padding: 2, activation: gelu}
  - conv: {name: strided, filters: 24, kernel: 5, stride: 2, padding: 2, activation: silu}
  - conv: {name: long, filters: 18, kernel: [9, 1], padding: [4, 0], activation: tanh}
  - pad: {padding: 1, activation: gelu} # two kernels make its input, so neither can store the slope
  - global_avgpool
loss: cross_entropy
train: {optimizer: sgd, lr: 0.01, batch: 4, epochs: 1}
