name: towers
input: {shape: [3, 45, 45]}
layers:
  - conv: {filters: 32, kernel: 3, stride: 2, padding: 1, bias: false}
  - batchnorm: {activation: relu, name: stem}
  - conv: {filters: 24, kernel: 1, bias: false, from: stem}
  - batchnorm: {activation: relu, name: a1}
  - conv: {filters: 24, kernel: 1, bias: false, from: stem}
  - batchnorm: {activation: relu}
  - conv: {filters: 32, kernel: 3, padding: 1, bias: false}
  - batchnorm: {activation: relu, name: b1}
  - conv: {filters: 12, kernel: 1, bias: false, from: stem}
  - batchnorm: {activation: relu}
  - conv: {filters: 24, kernel: [1, 5], padding: [0, 2], bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 24, kernel: [5, 1], padding: [2, 0], bias: false}
  - batchnorm: {activation: relu, name: c1}
  - concat: {name: t1, from: [a1, b1, c1]}
  - maxpool: {kernel: 3, stride: 2, name: pool}
  - conv: {filters: 40, kernel: 1, bias: false, from: pool}
  - batchnorm: {activation: relu, name: a2}
  - conv: {filters: 40, kernel: 1, bias: false, from: pool}
  - batchnorm: {activation: relu}
  - conv: {filters: 48, kernel: 3, padding: 1, bias: false}
  - batchnorm: {activation: relu, name: b2}
  - conv: {filters: 20, kernel: 1, bias: false, from: pool}
  - batchnorm: {activation: relu}
  - conv: {filters: 40, kernel: [1, 5], padding: [0, 2], bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 40, kernel: [5, 1], padding: [2, 0], bias: false}
  - batchnorm: {activation: relu, name: c2}
  - concat: {name: t2, from: [a2, b2, c2]}
  - global_avgpool
  - dense: {units: 10}
loss: cross_entropy
train: {optimizer: sgd, lr: 0.001, momentum: 0.9, batch: 50, epochs: 2}
