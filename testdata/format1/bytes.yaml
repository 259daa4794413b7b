input: {shape: [1, 6, 6]}
layers:
  - flatten
  - dense: {units: 3}
loss: cross_entropy
train: {lr: 0.01, batch: 4, epochs: 4}
