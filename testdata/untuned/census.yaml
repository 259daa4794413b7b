name: census
input: {shape: [140]}
layers:
  - dense: {units: 384, bias: false}
  - batchnorm: {activation: relu}
  - dropout: {rate: 0.1}
  - dense: {units: 192, bias: false}
  - batchnorm: {activation: relu}
  - dense: {units: 96, activation: relu}
  - dense: {units: 7}
loss: cross_entropy
train: {optimizer: adamw, lr: 0.001, batch: 128, epochs: 2}
