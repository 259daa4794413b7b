name: broad
input: {shape: [640]}
layers:
  - dense: {units: 1536, activation: gelu}
  - dense: {units: 1536, activation: gelu}
  - dense: {units: 768, activation: silu}
  - dense: {units: 40}
loss: cross_entropy
train: {optimizer: adamw, lr: 0.001, batch: 128, epochs: 2}
