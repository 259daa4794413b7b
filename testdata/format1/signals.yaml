input: {shape: [2, 12]}
layers:
  - conv: {filters: 8, kernel: 3, bias: false}
  - batchnorm: {activation: tanh}
  - flatten
  - dense: {units: 3}
loss: cross_entropy
train: {optimizer: adam, lr: 0.0002, batch: 8, epochs: 150, label_smoothing: 0.2}
