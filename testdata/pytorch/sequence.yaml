inputs:
  ids: {shape: [4], tokens: 5}
  signal: {shape: [2, 3], mean: [0.5, -0.25], std: 0.75, layout: channels_last}
layers:
  - conv_transpose: {from: signal, filters: 3, kernel: 2, stride: 2, padding: 1, bias: false}
  - upsample: {scale: 3, mode: linear}
  - slice: {name: sound, axis: 1, start: -11, stop: -1, step: 3}
  - tensor: {name: table, shape: [3, 5]}
  - gather: {name: words, from: [table, ids], axis: 1}
  - one_hot: {from: ids, classes: 5}
  - matmul: {name: again, from: [table, one_hot1], activation: tanh}
  - add: {name: x, from: [sound, words, again]}
  - transpose: {axes: [1, 0]}
  - matmul: {from: [transpose1, x]}
  - softmax: {name: attention, axis: 1}
  - matmul: {from: [x, attention]}
  - reduce: {name: logits, by: mean, axes: [1]}
  - argmax: {name: focus, from: attention, axis: 1}
  - dense: {name: untrained, from: logits, units: 2}
  - round: {name: rounded, from: sound}
  - floor: {name: floored, from: sound}
outputs: [logits, focus, untrained, signal, rounded, floored]
loss: cross_entropy
train: {optimizer: adamw, lr: 0.01, eps: 0.001, weight_decay: 0.5, batch: 3}
