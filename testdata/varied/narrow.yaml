name: narrow
input: {shape: [3, 67, 67]}
layers:
  - conv: {filters: 5, kernel: 5, activation: silu}
  - maxpool: {kernel: 2}
  - conv: {filters: 11, kernel: 5, activation: silu}
  - maxpool: {kernel: 3, stride: 2}
  - conv: {filters: 19, kernel: 3, activation: silu}
  - flatten
  - dense: {units: 70, activation: silu}
  - dense: {units: 5}
loss: cross_entropy
train: {optimizer: sgd, lr: 0.01, momentum: 0.9, batch: 128, epochs: 2}
