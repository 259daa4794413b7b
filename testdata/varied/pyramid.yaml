name: pyramid
input: {shape: [3, 56, 56]}
layers:
  - conv: {filters: 40, kernel: 3, padding: 1, bias: false}
  - batchnorm: {activation: relu}
  - maxpool: {kernel: 2}
  - conv: {filters: 72, kernel: 3, padding: 1, bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 72, kernel: 3, padding: 1, bias: false}
  - batchnorm: {activation: relu}
  - maxpool: {kernel: 2}
  - conv: {filters: 112, kernel: 3, padding: 1, bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 112, kernel: 3, padding: 1, bias: false}
  - batchnorm: {activation: relu}
  - maxpool: {kernel: 2}
  - conv: {filters: 144, kernel: 3, padding: 1, bias: false}
  - batchnorm: {activation: relu}
  - global_avgpool
  - dense: {units: 30}
loss: cross_entropy
train: {optimizer: sgd, momentum: 0.9, lr: 0.001, batch: 40, epochs: 2}
