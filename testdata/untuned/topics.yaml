name: topics
input: {shape: [768]}
layers:
  - dense: {units: 1400, activation: relu}
  - dense: {units: 1000, activation: gelu}
  - dropout: {rate: 0.1}
  - dense: {units: 500, activation: relu}
  - dense: {units: 60}
loss: cross_entropy
train: {optimizer: adam, lr: 0.001, batch: 64, epochs: 2}
