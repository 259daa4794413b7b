name: echoes
input: {shape: [8, 620]}
layers:
  - conv: {filters: 56, kernel: 7, padding: 3, activation: relu, name: r0}
  - conv: {filters: 56, kernel: 3, padding: 1, activation: gelu}
  - conv: {filters: 56, kernel: 1, name: c0}
  - add: {from: [c0, r0], name: r1}
  - conv: {filters: 56, kernel: 3, padding: 3, dilation: 3, activation: gelu}
  - conv: {filters: 56, kernel: 1, name: c1}
  - add: {from: [c1, r1], name: r2}
  - conv: {filters: 56, kernel: 3, padding: 9, dilation: 9, activation: gelu}
  - conv: {filters: 56, kernel: 1, name: c2}
  - add: {from: [c2, r2], name: r3}
  - conv: {filters: 56, kernel: 3, padding: 27, dilation: 27, activation: gelu}
  - conv: {filters: 56, kernel: 1, name: c3}
  - add: {from: [c3, r3], name: r4}
  - global_maxpool
  - dense: {units: 9}
loss: cross_entropy
train: {optimizer: adam, lr: 0.001, batch: 20, epochs: 2}
