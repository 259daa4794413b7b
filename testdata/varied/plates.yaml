name: plates
input: {shape: [3, 29, 83]}
layers:
  - conv: {filters: 26, kernel: [3, 5], padding: [1, 2], activation: silu}
  - maxpool: {kernel: 2}
  - conv: {filters: 42, kernel: 5, padding: 2, activation: silu}
  - maxpool: {kernel: 2}
  - conv: {filters: 60, kernel: [3, 1], activation: silu}
  - flatten
  - dense: {units: 200, activation: silu}
  - dense: {units: 34}
loss: cross_entropy
train: {optimizer: adamw, lr: 0.001, batch: 50, epochs: 2}
