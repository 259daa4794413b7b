name: mobilenet
input: {shape: [3, 96, 96]}
blocks:
  separable:
    params: {filters, stride: 1}
    layers:
      - conv: {filters: $channels, kernel: 3, stride: $stride, padding: 1, groups: $channels, bias: false}
      - batchnorm: {activation: relu}
      - conv: {filters: $filters, kernel: 1, bias: false}
      - batchnorm: {activation: relu}
  stage:
    params: {depth: 1}
    layers: [separable: {filters: 2 * $channels, stride: 2}, separable: {filters: 2 * $channels, repeat: $depth}]
layers:
  - conv: {filters: 8, kernel: 3, stride: 2, padding: 1, bias: false}
  - batchnorm: {activation: relu}
  - separable: {filters: 16}
  - stage: {repeat: 2}
  - stage: {depth: 5}
  - stage
  - global_avgpool
  - dense: {units: 2}
loss: cross_entropy
train: {optimizer: adam, lr: 0.001, batch: 32, epochs: 10}
