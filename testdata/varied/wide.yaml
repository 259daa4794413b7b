name: wide
input: {shape: [1000]}
layers:
  - dense: {units: 2048, activation: gelu}
  - layernorm
  - dense: {units: 1024, activation: gelu}
  - dropout: {rate: 0.1}
  - dense: {units: 100}
loss: cross_entropy
train: {optimizer: adamw, lr: 0.001, batch: 128, epochs: 2}
