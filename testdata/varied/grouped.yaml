name: grouped
input: {shape: [3, 64, 64]}
layers:
  - conv: {filters: 64, kernel: 3, stride: 2, padding: 1, bias: false}
  - batchnorm: {activation: relu, name: s}
  - conv: {filters: 64, kernel: 1, bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 64, kernel: 3, padding: 1, groups: 16, bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 64, kernel: 1, bias: false}
  - batchnorm: {name: a}
  - add: {from: [a, s], name: b, activation: relu}
  - conv: {filters: 128, kernel: 1, bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 128, kernel: 3, stride: 2, padding: 1, groups: 8, bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 192, kernel: 1, groups: 4, bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 192, kernel: 3, padding: 1, groups: 2, bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 192, kernel: 3, padding: 1, groups: 8, bias: false}
  - batchnorm: {activation: relu}
  - global_avgpool
  - dense: {units: 10}
loss: cross_entropy
train: {optimizer: adam, lr: 0.001, batch: 32, epochs: 2}
