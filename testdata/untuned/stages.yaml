name: stages
input: {shape: [3, 56, 56]}
layers:
  - conv: {filters: 40, kernel: 3, padding: 1, bias: false}
  - batchnorm: {activation: relu}
  - maxpool: {name: stem, kernel: 2}
  - conv: {filters: 40, kernel: 3, padding: 1, bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 40, kernel: 3, padding: 1, bias: false}
  - batchnorm: {name: main1}
  - add: {name: block1, from: [main1, stem], activation: relu}
  - conv: {filters: 192, kernel: 1, stride: 2, bias: false}
  - batchnorm: {name: skip2}
  - conv: {from: block1, filters: 48, kernel: 1, bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 48, kernel: 3, stride: 2, padding: 1, bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 192, kernel: 1, bias: false}
  - batchnorm: {name: main2}
  - add: {name: block2, from: [main2, skip2], activation: relu}
  - conv: {filters: 48, kernel: 1, bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 48, kernel: 3, padding: 1, bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 192, kernel: 1, bias: false}
  - batchnorm: {name: main3}
  - add: {from: [main3, block2], activation: relu}
  - global_avgpool
  - dense: {units: 20}
loss: cross_entropy
train: {optimizer: sgd, momentum: 0.9, lr: 0.001, batch: 32, epochs: 2}
