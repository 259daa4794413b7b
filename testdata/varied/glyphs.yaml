name: glyphs
input: {shape: [1, 44, 36]}
layers:
  - conv: {filters: 20, kernel: 5, activation: relu}
  - maxpool: {kernel: 2}
  - conv: {filters: 50, kernel: 5, activation: relu}
  - avgpool: {kernel: 2}
  - flatten
  - dense: {units: 250, activation: tanh}
  - dense: {units: 47}
loss: cross_entropy
train: {optimizer: sgd, momentum: 0.9, lr: 0.001, batch: 72, epochs: 2}
