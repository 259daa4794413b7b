name: xor
input: {shape: [2]}
layers:
  - dense: {name: hidden, units: 2, activation: step}
  - dense: {name: out, units: 1, activation: step}
loss: squared_error
train: {optimizer: sgd, lr: 5, batch: 4, epochs: 5000, init: normal}
data: {task: regress, scale: false}
