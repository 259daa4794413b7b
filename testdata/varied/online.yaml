name: online
input: {shape: [1, 28, 28]}
layers:
  - conv: {filters: 20, kernel: 5, activation: relu}
  - maxpool: {kernel: 2}
  - conv: {filters: 50, kernel: 5, activation: relu}
  - maxpool: {kernel: 2}
  - flatten
  - dense: {units: 500, activation: relu}
  - dense: {units: 10}
loss: cross_entropy
train: {optimizer: adam, lr: 0.001, batch: 1, epochs: 2}
