name: keywords
input: {shape: [1, 49, 20]}
layers:
  - conv: {filters: 112, kernel: [7, 3], stride: 2, padding: [3, 1], bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 112, kernel: 3, padding: 1, groups: 112, bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 112, kernel: 1, bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 112, kernel: 3, padding: 1, groups: 112, bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 112, kernel: 1, bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 112, kernel: 3, padding: 1, groups: 112, bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 112, kernel: 1, bias: false}
  - batchnorm: {activation: relu}
  - global_avgpool
  - dense: {units: 12}
loss: cross_entropy
train: {optimizer: adam, lr: 0.001, batch: 48, epochs: 2}
