input: {shape: [2, 7, 6], mean: [0.5, -0.25], std: 0.75, layout: channels_last}
layers:
  - conv: {name: stem, filters: 4, kernel: [2, 3], stride: [1, 2], padding: same}
  - batchnorm: {momentum: 0.3, activation: relu}
  - conv: {filters: 4, kernel: 3, padding: 2, dilation: 2, groups: 2, bias: false, activation: gelu}
  - add: {name: sum, from: [conv2, stem, conv2], activation: hardswish}
  - global_avgpool
  - dense: {name: gate, units: 4, activation: hardsigmoid}
  - mul: {from: [sum, gate]}
  - maxpool: {name: peaks, kernel: 2, stride: 2, padding: 1, ceil: true}
  - avgpool: {name: means, from: mul1, kernel: [3, 2], stride: 2, padding: 1, ceil: true}
  - concat: {from: [peaks, means]}
  - conv: {filters: 2, kernel: 1, connections: [[0, 1, 2, 7], [3, 4, 5, 6]], activation: softmax}
  - flatten
  - dense: {units: 3, activation: softmax}
loss: cross_entropy
train: {optimizer: sgd, lr: 0.1, momentum: 0.8, nesterov: true, weight_decay: 0.05, batch: 4}
