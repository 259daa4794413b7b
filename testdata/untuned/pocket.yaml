name: pocket
input: {shape: [3, 72, 72]}
layers:
  - conv: {filters: 24, kernel: 3, stride: 2, padding: 1, bias: false}
  - batchnorm: {activation: relu6}
  - conv: {filters: 96, kernel: 1, bias: false}
  - batchnorm: {activation: relu6}
  - conv: {filters: 96, kernel: 3, stride: 2, padding: 1, groups: 96, bias: false}
  - batchnorm: {activation: relu6}
  - conv: {filters: 32, kernel: 1, bias: false}
  - batchnorm: {name: first}
  - conv: {filters: 192, kernel: 1, bias: false}
  - batchnorm: {activation: relu6}
  - conv: {filters: 192, kernel: 3, padding: 1, groups: 192, bias: false}
  - batchnorm: {activation: relu6}
  - conv: {filters: 32, kernel: 1, bias: false}
  - batchnorm: {name: second}
  - add: {from: [first, second]}
  - conv: {filters: 192, kernel: 1, bias: false}
  - batchnorm: {activation: relu6}
  - conv: {filters: 192, kernel: 3, stride: 2, padding: 1, groups: 192, bias: false}
  - batchnorm: {activation: relu6}
  - conv: {filters: 64, kernel: 1, bias: false}
  - batchnorm: {name: third}
  - conv: {filters: 384, kernel: 1, bias: false}
  - batchnorm: {activation: relu6}
  - conv: {filters: 384, kernel: 3, padding: 1, groups: 384, bias: false}
  - batchnorm: {activation: relu6}
  - conv: {filters: 64, kernel: 1, bias: false}
  - batchnorm: {name: fourth}
  - add: {from: [third, fourth]}
  - conv: {filters: 320, kernel: 1, bias: false}
  - batchnorm: {activation: relu6}
  - global_avgpool
  - dense: {units: 16}
loss: cross_entropy
train: {optimizer: adam, lr: 0.001, batch: 32, epochs: 2}
