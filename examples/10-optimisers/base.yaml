name: base
input: {shape: [1, 28, 28]}
layers:
  - flatten
  - dense: {units: 100, activation: sigmoid}
  - dense: {units: 10}
loss: cross_entropy
train:
  optimizer: sgd
  lr: 0.1
  init: uniform
  batch: 32
  epochs: 15
  validation: 0.2
