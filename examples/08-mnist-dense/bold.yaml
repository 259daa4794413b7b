# dense.yaml with a tenth of the first weights, and ten times the rates.
name: bold
input: {shape: [1, 28, 28]}
layers:
  - flatten
  - dense: {name: first, units: 300, activation: sigmoid}
  - dense: {name: second, units: 100, activation: sigmoid}
  - dense: {name: out, units: 10, activation: sigmoid}
loss: squared_error
train:
  optimizer: sgd
  init: {normal: {std: 0.1}}
  batch: 1
  epochs: 20
  lr: [0.1, 0.1, 0.05, 0.05, 0.05, 0.01, 0.01, 0.01, 0.005, 0.005, 0.005,
       0.001, 0.001, 0.001, 0.0005, 0.0005, 0.0005, 0.0001]
