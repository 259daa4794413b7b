name: vgg
input: {shape: [3, 45, 37]}
layers:
  - conv: {filters: 24, kernel: 3, padding: 1, activation: relu}
  - conv: {filters: 24, kernel: 3, padding: 1, activation: relu}
  - maxpool: {kernel: 2}
  - conv: {filters: 50, kernel: 3, padding: 1, activation: relu}
  - conv: {filters: 50, kernel: 3, padding: 1, activation: relu}
  - maxpool: {kernel: 2}
  - conv: {filters: 100, kernel: 3, padding: 1, activation: relu}
  - conv: {filters: 100, kernel: 3, padding: 1, activation: relu}
  - maxpool: {kernel: 2}
  - flatten
  - dense: {units: 200, activation: relu}
  - dense: {units: 7}
loss: cross_entropy
train: {optimizer: sgd, lr: 0.01, momentum: 0.9, batch: 50, epochs: 2}
