name: slim
input: {shape: [3, 88, 88]}
layers:
  - conv: {filters: 16, kernel: 3, stride: 2, padding: 1, bias: false}
  - batchnorm: {activation: hardswish}
  - conv: {filters: 64, kernel: 1, bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 64, kernel: 3, stride: 2, padding: 1, groups: 64, bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 24, kernel: 1, bias: false}
  - batchnorm: {name: a}
  - conv: {filters: 88, kernel: 1, bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 88, kernel: 3, padding: 1, groups: 88, bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 24, kernel: 1, bias: false}
  - batchnorm: {name: b}
  - add: {from: [a, b], name: ab}
  - conv: {filters: 96, kernel: 1, bias: false}
  - batchnorm: {activation: hardswish}
  - conv: {filters: 96, kernel: 5, stride: 2, padding: 2, groups: 96, bias: false}
  - batchnorm: {activation: hardswish, name: wide}
  - global_avgpool
  - dense: {units: 24, activation: relu}
  - dense: {units: 96, activation: hardsigmoid, name: gate}
  - mul: {from: [wide, gate]}
  - conv: {filters: 48, kernel: 1, bias: false}
  - batchnorm: {name: c}
  - conv: {filters: 240, kernel: 1, bias: false}
  - batchnorm: {activation: hardswish}
  - conv: {filters: 240, kernel: 5, padding: 2, groups: 240, bias: false}
  - batchnorm: {activation: hardswish}
  - conv: {filters: 48, kernel: 1, bias: false}
  - batchnorm: {name: d}
  - add: {from: [c, d], name: cd}
  - conv: {filters: 288, kernel: 1, bias: false}
  - batchnorm: {activation: hardswish}
  - global_avgpool
  - dense: {units: 160, activation: hardswish}
  - dense: {units: 14}
loss: cross_entropy
train: {optimizer: adam, lr: 0.001, batch: 32, epochs: 2}
