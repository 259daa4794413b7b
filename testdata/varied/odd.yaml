name: odd
input: {shape: [3, 43, 59]}
layers:
  - conv: {filters: 14, kernel: 3, activation: relu}
  - conv: {filters: 22, kernel: 3, activation: relu}
  - maxpool: {kernel: 2}
  - conv: {filters: 38, kernel: 3, padding: 1, activation: relu}
  - conv: {filters: 38, kernel: 3, stride: 2, padding: 1, activation: relu}
  - conv: {filters: 70, kernel: 3, padding: 1, activation: relu}
  - global_avgpool
  - dense: {units: 11}
loss: cross_entropy
train: {optimizer: adam, lr: 0.001, batch: 128, epochs: 2}
