name: heartbeat
input: {shape: [12, 1001]}
layers:
  - conv: {filters: 36, kernel: 15, stride: 3, padding: 7, bias: false}
  - batchnorm: {name: stem, activation: relu}
  - conv: {filters: 36, kernel: 7, padding: 3, bias: false}
  - batchnorm: {activation: relu}
  - conv: {filters: 36, kernel: 7, dilation: 3, padding: 9, bias: false}
  - batchnorm: {name: main}
  - add: {from: [main, stem], activation: relu}
  - maxpool: {kernel: 4}
  - conv: {filters: 96, kernel: 11, padding: 5, activation: relu}
  - global_maxpool
  - dense: {units: 9}
loss: cross_entropy
train: {optimizer: adamw, lr: 0.001, batch: 24, epochs: 2}
