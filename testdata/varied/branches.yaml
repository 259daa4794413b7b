name: branches
input: {shape: [3, 75, 61]}
layers:
  - conv: {filters: 40, kernel: 5, stride: 2, padding: 2, activation: relu}
  - maxpool: {name: m0, kernel: 3, stride: 2, padding: 1}
  - conv: {name: a1, from: m0, filters: 20, kernel: 1, activation: relu}
  - conv: {from: m0, filters: 20, kernel: 1, activation: relu}
  - conv: {filters: 20, kernel: [1, 7], padding: [0, 3], activation: relu}
  - conv: {name: b1, filters: 28, kernel: [7, 1], padding: [3, 0], activation: relu}
  - conv: {from: m0, filters: 12, kernel: 1, activation: relu}
  - conv: {name: c1, filters: 20, kernel: 5, padding: 2, activation: relu}
  - avgpool: {from: m0, kernel: 3, stride: 1, padding: 1}
  - conv: {name: d1, filters: 16, kernel: 1, activation: relu}
  - concat: {name: m1, from: [a1, b1, c1, d1]}
  - conv: {name: a2, from: m1, filters: 36, kernel: 1, activation: relu}
  - conv: {from: m1, filters: 36, kernel: 1, activation: relu}
  - conv: {filters: 36, kernel: [1, 7], padding: [0, 3], activation: relu}
  - conv: {name: b2, filters: 44, kernel: [7, 1], padding: [3, 0], activation: relu}
  - conv: {from: m1, filters: 12, kernel: 1, activation: relu}
  - conv: {name: c2, filters: 36, kernel: 5, padding: 2, activation: relu}
  - avgpool: {from: m1, kernel: 3, stride: 1, padding: 1}
  - conv: {name: d2, filters: 16, kernel: 1, activation: relu}
  - concat: {name: m2, from: [a2, b2, c2, d2]}
  - global_maxpool
  - dense: {units: 10}
loss: cross_entropy
train: {optimizer: adam, lr: 0.001, batch: 24, epochs: 2}
