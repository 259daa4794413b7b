name: ledger
input: {shape: [85]}
layers:
  - dense: {units: 300, activation: silu}
  - layernorm
  - dense: {units: 300, activation: silu}
  - dropout: {rate: 0.1}
  - dense: {units: 150, activation: silu}
  - dense: {units: 5}
loss: cross_entropy
train: {optimizer: adamw, lr: 0.001, batch: 128, epochs: 2}
