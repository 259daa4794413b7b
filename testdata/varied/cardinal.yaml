name: cardinal
input: {shape: [3, 60, 60]}
layers:
  - conv: {filters: 32, kernel: 3, stride: 2, padding: 1, bias: false}
  - batchnorm: {activation: relu, name: stem}
  - conv: {filters: 96, kernel: 1, stride: 2, bias: false}
  - batchnorm: {name: skip1}
  - conv: {filters: 96, kernel: 1, from: stem, bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 96, kernel: 3, stride: 2, padding: 1, groups: 3, bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 96, kernel: 1, bias: false}
  - batchnorm: {name: main1}
  - add: {from: [main1, skip1], name: block1, activation: relu}
  - conv: {filters: 96, kernel: 1, bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 96, kernel: 3, padding: 1, groups: 3, bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 96, kernel: 1, bias: false}
  - batchnorm: {name: main2}
  - add: {from: [main2, block1], name: block2, activation: relu}
  - conv: {filters: 160, kernel: 1, bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 160, kernel: 3, stride: 2, padding: 1, groups: 5, bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 160, kernel: 1, bias: false}
  - batchnorm: {activation: relu}
  - global_avgpool
  - dense: {units: 45}
loss: cross_entropy
train: {optimizer: sgd, momentum: 0.9, lr: 0.001, batch: 24, epochs: 2}
