# One sample at a time: cores share its rows, and a dense layer's filters.
name: alone
input: {shape: [1, 61, 63]}
layers:
  - conv: {name: first, filters: 17, kernel: 3, activation: tanh}
  - conv: {name: rows, filters: 17, kernel: [3, 2], stride: [2, 1], activation: tanh}
  - avgpool: {kernel: [7, 12]}
  - flatten
  - dense: {name: shared, units: 270, activation: tanh}
  - dense: {units: 3}
loss: cross_entropy
train: {optimizer: sgd, lr: 0.01, batch: 1, epochs: 1}
