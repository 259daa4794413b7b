name: neuron
input: {shape: [1]}
layers:
  - dense: {name: neuron, units: 1, activation: sigmoid}
loss: squared_error
train: {optimizer: sgd, lr: 3, batch: 4, epochs: 1000}
data: {task: regress, scale: false}   # the numbers as they are
