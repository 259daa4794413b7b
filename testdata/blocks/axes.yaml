# Several inputs and outputs, and the layers that work on any axis, in one small network.
name: axes
inputs:
  picture: {shape: [3, 5, 4], type: uint8, mean: 127.5, std: 64, layout: channels_last}
  ids: {shape: [6], tokens: 9, type: int32}
  state: {shape: [2, 4], dims: [2, batch, 4]}
layers:
  - conv_transpose: {filters: 8, kernel: [3, 2], stride: 2, padding: [[1, 0], 0], output_padding: [1, 0]}
  - groupnorm: {groups: 2, activation: erf}
  - pad: {padding: 1, mode: reflect}
  - resize: {size: [3, 2], mode: cubic, align: corners}
  - upsample: {scale: [1, 2], mode: linear}
  - resize: {scale: [0.7, 1]}
  - reshape: {name: cells, shape: [8, 8]}

  - tensor: {name: table, shape: [8, 9]}
  - gather: {from: [table, ids], axis: 1}
  - layernorm: {name: words}
  - transpose: {axes: [1, 0]}
  - matmul: {from: [transpose1, cells], activation: {softmax: {axis: 1}}}
  - matmul: {name: mixed, from: [words, matmul1]}

  - split: {name: left, axis: 1, parts: 2, part: 0}
  - slice: {name: odd, from: mixed, axis: 1, start: -7, step: 2}
  - max: {from: [left, odd]}
  - reduce: {name: spread, by: mean, axes: 1, keep: true, activation: sigmoid}
  - div: {from: [max1, spread]}
  - gather: {name: picked, indices: [7, 0]}
  - compare: {from: [picked, state], is: greater}
  - min: {from: [picked, state]}
  - where: {name: next, from: [compare1, min1, picked]}

  - one_hot: {from: ids, classes: 9}
  - reduce: {by: sum, axes: [1]}
  - dense: {units: 2}
  - broadcast: {shape: [2, 3]}
  - concat: {name: tags, from: [next, broadcast1], axis: 1}
  - argmax
  - floor: {from: next}
outputs:
  best: {from: argmax1, type: int64}
  tags: tags
  next: {dims: [2, batch, 4]}
  whole: {from: floor1, type: int32}
loss: cross_entropy
train: {optimizer: sgd, lr: 0.01, batch: 5}
