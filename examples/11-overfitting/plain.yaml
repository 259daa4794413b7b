name: plain
input: {shape: [1, 28, 28]}
layers:
  - flatten
  - dense: {units: 300, activation: relu}
  - dropout: {rate: 0}
  - dense: {units: 100, activation: relu}
  - dropout: {rate: 0}
  - dense: {units: 10}
loss: cross_entropy
train:
  optimizer: sgd
  lr: 0.03
  momentum: 0.9
  weight_decay: 0
  batch: 50
  epochs: 80
  validation: 0.8   # of 2,500 digits, 500 are left to train on
