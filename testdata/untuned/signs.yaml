name: signs
input: {shape: [3, 48, 48]}
layers:
  - conv: {filters: 24, kernel: 5, padding: 2, activation: relu}
  - maxpool: {kernel: 2}
  - conv: {filters: 48, kernel: 3, padding: 1, activation: relu}
  - conv: {filters: 48, kernel: 3, padding: 1, activation: relu}
  - maxpool: {kernel: 2}
  - conv: {filters: 96, kernel: 3, padding: 1, activation: relu}
  - maxpool: {kernel: 2}
  - flatten
  - dense: {units: 200, activation: relu}
  - dropout: {rate: 0.3}
  - dense: {units: 43}
loss: cross_entropy
train: {optimizer: adam, lr: 0.001, batch: 48, epochs: 2}
