input: {shape: [2, 6, 5]}
layers:
  - pad: {padding: [[0, 1], [2, 1]]}
  - conv: {filters: 3, kernel: 2, activation: mish}
  - prelu
  - maxpool: {kernel: 2, stride: 1, dilation: 2}
  - avgpool: {kernel: 3, stride: 2, padding: 1, skip_padding: true, activation: selu}
  - scale: {activation: gelu_tanh}
  - flatten: {layout: channels_last}
  - reshape: {shape: [6, 3], activation: softsign}
  - global_avgpool: {activation: elu}
  - dense: {units: 3, activation: log_softmax}
loss: squared_error
train: {optimizer: adam, lr: 0.01, eps: 0.001, weight_decay: 0.05, clip: 0.5, batch: 4}
