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
  epochs: 200
  lr: 0.5
