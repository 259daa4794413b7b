name: bottlenecks
input: {shape: [3, 80, 80]}
layers:
  - conv: {filters: 24, kernel: 3, stride: 2, padding: 1, bias: false}
  - batchnorm: {activation: silu, name: stem}
  - conv: {filters: 72, kernel: 1, bias: false}
  - batchnorm: {activation: relu6}
  - conv: {filters: 72, kernel: 3, stride: 2, padding: 1, bias: false, groups: 72}
  - batchnorm: {activation: relu6}
  - conv: {filters: 32, kernel: 1, bias: false}
  - batchnorm: {name: p1}
  - conv: {filters: 128, kernel: 1, bias: false}
  - batchnorm: {activation: relu6}
  - conv: {filters: 128, kernel: 3, padding: 1, bias: false, groups: 128}
  - batchnorm: {activation: relu6}
  - conv: {filters: 32, kernel: 1, bias: false}
  - batchnorm: {name: p2}
  - add: {from: [p2, p1], name: i2}
  - conv: {filters: 128, kernel: 1, bias: false}
  - batchnorm: {activation: silu}
  - conv: {filters: 128, kernel: 5, stride: 2, padding: 2, bias: false, groups: 128}
  - batchnorm: {activation: silu}
  - conv: {filters: 56, kernel: 1, bias: false}
  - batchnorm: {name: p3}
  - conv: {filters: 336, kernel: 1, bias: false}
  - batchnorm: {activation: silu}
  - conv: {filters: 336, kernel: 3, padding: 1, bias: false, groups: 336}
  - batchnorm: {activation: silu}
  - conv: {filters: 56, kernel: 1, bias: false}
  - batchnorm: {name: p4}
  - add: {from: [p4, p3], name: i4}
  - conv: {filters: 224, kernel: 1, bias: false}
  - batchnorm: {activation: silu}
  - global_avgpool
  - dense: {units: 20}
loss: cross_entropy
train: {optimizer: adam, lr: 0.001, batch: 24, epochs: 2}
