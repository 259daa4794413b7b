name: wave
input: {shape: [1, 4000]}
layers:
  - conv: {filters: 32, kernel: 80, stride: 4, bias: false}
  - batchnorm: {activation: relu}
  - maxpool: {kernel: 4}
  - conv: {filters: 48, kernel: 3, padding: 1, bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 48, kernel: 3, padding: 2, dilation: 2, bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 48, kernel: 3, padding: 8, dilation: 8, bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 48, kernel: 3, padding: 16, dilation: 16, bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 96, kernel: 15, stride: 2, padding: 7, bias: false}
  - batchnorm: {activation: relu}
  - global_maxpool
  - dense: {units: 12}
loss: cross_entropy
train: {optimizer: adam, lr: 0.001, batch: 16, epochs: 2}
