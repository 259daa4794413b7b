# A batch too large for the cache: activations are made again, and a strided gradient takes all its phases at once.
name: distant
input: {shape: [2, 31, 29]}
layers:
  - conv: {name: expand, filters: 40, kernel: 1, bias: false}
  - batchnorm: {name: first, activation: silu}
  - conv: {name: depthwise, filters: 40, kernel: 3, stride: 2, padding: 1, groups: 40, bias: false}
  - batchnorm: {name: second, activation: tanh}
  - conv: {name: project, filters: 5, kernel: 1}
  - global_avgpool
loss: cross_entropy
train: {optimizer: sgd, lr: 0.01, batch: 5, epochs: 1}
