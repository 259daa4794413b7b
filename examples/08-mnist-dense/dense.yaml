name: dense
input: {shape: [1, 28, 28]}
layers:
  - flatten
  - dense: {name: first, units: 300, activation: sigmoid}
  - dense: {name: second, units: 100, activation: sigmoid}
  - dense: {name: out, units: 10, activation: sigmoid}
loss: squared_error
train:
  optimizer: sgd
  init: normal
  batch: 1
  epochs: 20
  lr: [0.01, 0.01, 0.005, 0.005, 0.005, 0.001, 0.001, 0.001, 0.0005, 0.0005, 0.0005,
       0.0001, 0.0001, 0.0001, 0.00005, 0.00005, 0.00005, 0.00001]
