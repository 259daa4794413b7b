name: conv
input: {shape: [1, 28, 28], mean: 0.1307, std: 0.3081}
layers:
  - conv: {filters: 6, kernel: 5, padding: 2, activation: relu}
  - maxpool: {kernel: 2}
  - conv: {filters: 16, kernel: 5, activation: relu}
  - maxpool: {kernel: 2}
  - flatten
  - dense: {units: 120, activation: relu}
  - dense: {units: 10}
loss: cross_entropy
train: {optimizer: adam, lr: 0.003, schedule: cosine, batch: 64, epochs: 2}
