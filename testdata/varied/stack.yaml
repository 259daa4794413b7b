name: stack
input: {shape: [3, 48, 48]}
layers:
  - conv: {filters: 32, kernel: 3, padding: 1, activation: relu}
  - conv: {filters: 32, kernel: 3, padding: 1, activation: relu}
  - maxpool: {kernel: 2}
  - conv: {filters: 64, kernel: 3, padding: 1, activation: relu}
  - conv: {filters: 64, kernel: 3, padding: 1, activation: relu}
  - maxpool: {kernel: 2}
  - conv: {filters: 128, kernel: 3, padding: 1, activation: relu}
  - conv: {filters: 128, kernel: 3, padding: 1, activation: relu}
  - maxpool: {kernel: 2}
  - flatten
  - dense: {units: 256, activation: relu}
  - dropout: {rate: 0.5}
  - dense: {units: 10}
loss: cross_entropy
train: {optimizer: sgd, lr: 0.001, momentum: 0.9, batch: 24, epochs: 2}
