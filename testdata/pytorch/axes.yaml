input: {shape: [2, 3, 2, 2]}
layers:
  - layernorm: {eps: 0.5}
  - transpose: {name: turned, axes: [2, 0, 3, 1]}
  - tensor: {name: right, shape: [1, 2, 3, 4]}
  - matmul: {name: x, from: [turned, right]}
  - reduce: {name: most, by: max, axes: [0, 3], keep: true}
  - reduce: {name: least, from: x, by: min, axes: [1, 2, 3]}
  - reduce: {name: total, from: input, by: sum, axes: [1], activation: sigmoid}
  - div: {name: ratio, from: [x, total]}
  - sub: {name: gap, from: [least, most]}
  - max: {name: high, from: [ratio, least]}
  - min: {name: low, from: [most, ratio]}
  - compare: {name: above, from: [x, total], is: greater}
  - where: {from: [above, high, low]}
  - mul: {from: [gap, where1]}
  - split: {name: half, axis: 3, parts: 2, part: 1}
  - broadcast: {name: wide, from: least, shape: [2, 2, 1, 2]}
  - concat: {from: [wide, half], axis: 2}
  - gather: {axis: 2, indices: [2, 0, 2, 1]}
  - log_softmax: {axis: 2}
  - groupnorm: {groups: 1}
loss: mse
train: {optimizer: sgd, lr: 0.05, batch: 2}
