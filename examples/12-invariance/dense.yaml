name: dense
input: {shape: [1, 28, 28], mean: 0.1307, std: 0.3081}
layers:
  - flatten
  - dense: {units: 300, activation: relu}
  - dense: {units: 100, activation: relu}
  - dense: {units: 10}
loss: cross_entropy
train: {optimizer: adam, lr: 0.003, schedule: cosine, batch: 64, epochs: 2}
