input: {shape: [13]}
layers:
  - dense: {name: hidden, units: 8, activation: tanh}
  - dense: {name: out, units: 1}
loss: mse
train: {optimizer: adamw, lr: 0.0005, batch: 4, epochs: 150}
data: {target: price}
