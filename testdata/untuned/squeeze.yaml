name: squeeze
input: {shape: [3, 80, 80]}
layers:
  - conv: {filters: 48, kernel: 3, stride: 2, padding: 1, activation: relu}
  - maxpool: {kernel: 3, stride: 2}
  - conv: {name: narrow1, filters: 16, kernel: 1, activation: relu}
  - conv: {name: point1, filters: 64, kernel: 1, activation: relu}
  - conv: {name: window1, from: narrow1, filters: 64, kernel: 3, padding: 1, activation: relu}
  - concat: {from: [point1, window1]}
  - conv: {name: narrow2, filters: 32, kernel: 1, activation: relu}
  - conv: {name: point2, filters: 96, kernel: 1, activation: relu}
  - conv: {name: window2, from: narrow2, filters: 96, kernel: 3, padding: 1, activation: relu}
  - concat: {from: [point2, window2]}
  - maxpool: {kernel: 3, stride: 2}
  - conv: {name: narrow3, filters: 48, kernel: 1, activation: relu}
  - conv: {name: point3, filters: 160, kernel: 1, activation: relu}
  - conv: {name: window3, from: narrow3, filters: 160, kernel: 3, padding: 1, activation: relu}
  - concat: {from: [point3, window3]}
  - global_avgpool
  - dense: {units: 30}
loss: cross_entropy
train: {optimizer: sgd, momentum: 0.9, lr: 0.001, batch: 32, epochs: 2}
