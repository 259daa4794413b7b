input: {shape: [3, 8, 8], mean: 0.4, std: 0.25}
layers:
  - conv: {filters: 4, kernel: 3, activation: relu}
  - global_avgpool
  - dense: {units: 3}
loss: cross_entropy
train: {lr: 0.01, batch: 3, epochs: 4}
data: {resize: crop}
