name: features
input: {shape: [900]}
layers:
  - dense: {units: 1200, activation: relu}
  - dropout: {rate: 0.2}
  - dense: {units: 1200, activation: relu}
  - dense: {units: 600, activation: relu}
  - dense: {units: 25}
loss: cross_entropy
train: {optimizer: adam, lr: 0.001, batch: 96, epochs: 2}
