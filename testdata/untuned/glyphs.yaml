name: glyphs
input: {shape: [1, 35, 71]}
layers:
  - conv: {filters: 20, kernel: 5, padding: 2, activation: silu}
  - maxpool: {kernel: 2}
  - conv: {filters: 40, kernel: [3, 5], padding: [1, 2], activation: silu}
  - maxpool: {kernel: 2}
  - conv: {filters: 56, kernel: [5, 3], padding: [2, 1], activation: silu}
  - flatten
  - dense: {units: 160, activation: silu}
  - dense: {units: 36}
loss: cross_entropy
train: {optimizer: adamw, lr: 0.001, batch: 50, epochs: 2}
