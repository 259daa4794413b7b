# Nearly every word of the language, in one small network.
name: tour
input: {shape: [3, 12, 11], mean: [0.1, 0.2, 0.3], std: 0.5, layout: channels_last}
classes: [cat, "no", 7]
blocks:
  gate:
    params: {squeeze: $channels / 2}
    layers:
      - global_avgpool
      - dense: {units: $squeeze, activation: silu}
      - dense: {name: weights, units: $channels, activation: {hardsigmoid: {slope: 0.2}}}
      - mul: {from: [input, weights]}
layers:
  - pad: {padding: [[0, 1], 2]}
  - conv: {name: stem, filters: 4, kernel: [2, 3], stride: 2, padding: same, frozen: true}
  - batchnorm: {eps: 0.001, momentum: 0.01, activation: {clip: {min: -2}}}
  - gate: {name: gated}
  - conv: {filters: 4, kernel: 3, padding: 2, dilation: 2, groups: 2, bias: false}
  - prelu
  - add: {name: sum, from: [prelu1, gated, gated]}
  - maxpool: {name: peaks, kernel: 2, stride: 2, dilation: [1, 2], padding: [0, [1, 0]], ceil: true}
  - avgpool: {from: sum, kernel: 3, stride: 2, padding: 1, skip_padding: true}
  - concat: {from: [peaks, avgpool1]}
  - conv: {filters: 2, kernel: 1, connections: [[0, 1, 2, 7], [3, 4, 5, 6]]}
  - leaky_relu: {slope: 0.2, activation: tanh}
  - flatten: {layout: channels_last}
  - layernorm
  - dropout: {rate: 0.25}
  - reshape: {shape: [4, 8]}
  - scale
  - global_maxpool
  - dense: {units: 3, activation: softmax}
loss: cross_entropy
train:
  optimizer: sgd
  lr: [0.1, 1.0e-05]
  momentum: 0.9
  nesterov: true
  weight_decay: 1e-4
  clip: 2
  schedule: cosine
  warmup: 0.5
  batch: 8
  epochs: 3
  shuffle: false
  seed: 18446744073709551615
  validation: 0.1
  patience: 2
  target_loss: 0.01
  label_smoothing: 0.1
  class_weights: [1, 2, 0.5]
  init: {normal: {std: 0.1}}
