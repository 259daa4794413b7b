name: neuron
input: {shape: [1]}
layers:
  - dense: {name: neuron, units: 1, activation: sigmoid}
loss: squared_error
train: {optimizer: sgd, lr: 1, batch: 1, epochs: 100}
data: {task: regress, scale: false}   # the numbers as they are
