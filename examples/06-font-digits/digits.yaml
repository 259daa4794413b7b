name: digits
input: {shape: [1, 16, 16]}
layers:
  - flatten
  - dense: {name: hidden, units: 20, activation: sigmoid}
  - dense: {name: out, units: 10, activation: sigmoid}
loss: squared_error
train:
  optimizer: sgd
  init: normal
  batch: 1
  epochs: 20
  lr: [0.5, 0.5, 0.5, 0.5, 0.3, 0.3, 0.3, 0.3, 0.1, 0.1, 0.1, 0.1, 0.05, 0.05, 0.05, 0.05, 0.01]
