input: {shape: [2, 3, 2]}
layers:
  - conv_transpose: {filters: 4, kernel: [3, 2], stride: [2, 3], padding: [1, 0], output_padding: [1, 2], dilation: [1, 2], groups: 2}
  - groupnorm: {groups: 2, activation: erf}
  - resize: {size: [4, 5], mode: cubic}
  - pad: {padding: [[2, 1], [0, 3]], mode: reflect}
  - resize: {scale: [0.7, 1.3], mode: linear}
  - layernorm
  - pad: {padding: [[1, 0], [2, 2]], mode: wrap}
  - resize: {size: [3, 5], align: half_pixel}
  - upsample: {scale: [2, 3], mode: linear, align: corners}
  - pad: {padding: [[0, 2], [1, 0]], mode: edge}
  - resize: {size: [5, 3]}
  - upsample: {scale: 2}
  - resize: {size: [2, 4], mode: cubic, align: corners}
  - conv: {filters: 3, kernel: 1, activation: softmax}
loss: cross_entropy
train: {optimizer: sgd, lr: 0.1, batch: 2}
