name: spectrogram
input: {shape: [1, 49, 40]}
layers:
  - conv: {filters: 28, kernel: [10, 4], stride: [2, 1], padding: same, bias: false}
  - batchnorm: {activation: gelu}
  - conv: {filters: 28, kernel: [5, 3], padding: same, groups: 28}
  - conv: {filters: 44, kernel: 1, activation: gelu}
  - avgpool: {kernel: [1, 2]}
  - conv: {filters: 44, kernel: [3, 5], padding: same, activation: gelu}
  - conv: {filters: 72, kernel: 3, stride: 2, padding: 1, groups: 4, activation: gelu}
  - global_avgpool
  - dense: {units: 12}
loss: cross_entropy
train: {optimizer: adam, lr: 0.001, batch: 50, epochs: 2}
