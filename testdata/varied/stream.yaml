name: stream
input: {shape: [3, 41, 41]}
layers:
  - conv: {filters: 16, kernel: 5, padding: 2, activation: gelu}
  - maxpool: {kernel: 2}
  - conv: {filters: 40, kernel: 3, padding: 1, activation: gelu}
  - conv: {filters: 40, kernel: 3, padding: 1, activation: gelu}
  - avgpool: {kernel: 2}
  - flatten
  - dense: {units: 300, activation: gelu}
  - dense: {units: 10}
loss: cross_entropy
train: {optimizer: sgd, lr: 0.001, momentum: 0.9, batch: 1, epochs: 2}
