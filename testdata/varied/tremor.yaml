name: tremor
input: {shape: [6, 750]}
layers:
  - conv: {filters: 32, kernel: 9, stride: 2, padding: 4, activation: gelu}
  - conv: {filters: 48, kernel: 5, padding: 2, activation: gelu}
  - maxpool: {kernel: 3}
  - conv: {filters: 80, kernel: 7, padding: 3, activation: gelu}
  - conv: {filters: 80, kernel: 3, stride: 2, padding: 1, activation: gelu}
  - global_avgpool
  - dense: {units: 6}
loss: cross_entropy
train: {optimizer: adam, lr: 0.001, batch: 50, epochs: 2}
