name: resnet18
input: {shape: [3, 224, 224]}
blocks:
  conv_bn:
    params: {filters, kernel: 3, stride: 1}
    layers:
      - conv: {filters: $filters, kernel: $kernel, stride: $stride, padding: $kernel / 2, bias: false}
      - batchnorm
  residual:
    params: {filters, stride: 1}
    layers:
      - conv_bn: {filters: $filters, stride: $stride, activation: relu}
      - conv_bn: {name: main, filters: $filters}
      - conv_bn: {name: skip, from: input, filters: $filters, kernel: 1, stride: $stride, if: $stride > 1}
      - add: {from: [main, skip], activation: relu}
  stage:
    layers: [residual: {filters: 2 * $channels, stride: 2}, residual: {filters: 2 * $channels}]
layers:
  - conv_bn: {filters: 64, kernel: 7, stride: 2, activation: relu}
  - maxpool: {kernel: 3, stride: 2, padding: 1}
  - residual: {filters: 64, repeat: 2}
  - stage: {repeat: 3}
  - global_avgpool
  - dense: {units: 1000}
loss: cross_entropy
train: {optimizer: sgd, lr: 0.05, momentum: 0.9, batch: 8, epochs: 10}
