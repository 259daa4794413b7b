name: pulse
input: {shape: [4, 1200]}
layers:
  - conv: {filters: 40, kernel: 11, stride: 2, padding: 5, bias: false}
  - batchnorm: {activation: relu}
  - maxpool: {name: stem, kernel: 2}
  - conv: {filters: 40, kernel: 7, padding: 3, bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 40, kernel: 7, padding: 3, bias: false}
  - batchnorm: {name: main}
  - add: {from: [main, stem], activation: relu}
  - conv: {filters: 80, kernel: 5, stride: 2, padding: 2, activation: relu}
  - conv: {filters: 80, kernel: 5, padding: 2, activation: relu}
  - global_avgpool
  - dense: {units: 5}
loss: cross_entropy
train: {optimizer: adam, lr: 0.001, batch: 40, epochs: 2}
