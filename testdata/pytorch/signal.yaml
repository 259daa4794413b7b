input: {shape: [2, 12]}
layers:
  - conv: {filters: 3, kernel: 3, activation: silu}
  - avgpool: {kernel: 3, stride: 2, padding: 1, ceil: true}
  - maxpool: {kernel: 2, stride: 1}
  - global_maxpool
  - dense: {units: 5, bias: false}
  - layernorm: {activation: leaky_relu}
  - dense: {units: 2}
  - sigmoid
loss: binary_cross_entropy
train: {optimizer: adamw, lr: 0.01, eps: 0.001, batch: 4}
