# Channels that fill half a vector, in rows long enough to be taken in pairs,
# and groups narrower than a vector.
input: {shape: [3, 7, 37], mean: 0.3, std: 2}
layers:
  - conv: {filters: 4, kernel: 3, padding: 1, activation: gelu}
  - conv: {filters: 4, groups: 4, kernel: 3, padding: 1}
  - conv: {filters: 7, kernel: [2, 5], stride: [1, 2], padding: [0, 2], bias: false}
  - batchnorm: {name: fork, activation: silu}
  - conv: {name: side, filters: 7, kernel: [1, 3], padding: same}
  - add: {name: sum, from: [fork, side]}
  - conv: {name: thin, filters: 3, kernel: [1, 2], padding: same, activation: silu}
  - maxpool: {name: left, kernel: 2}
  - avgpool: {name: right, from: sum, kernel: 2}
  - concat: {from: [left, right]}
  - conv: {filters: 44, kernel: 1}
  - conv: {filters: 72, groups: 4, kernel: 3, stride: 2, padding: 1, activation: tanh}
  - flatten
  - dense: {units: 3}
loss: cross_entropy
train: {optimizer: sgd, lr: 0.01, batch: 5, epochs: 1}
