input: {shape: [3]}
layers:
  - dense: {units: 4, activation: softplus}
  - sqrt
  - reciprocal
  - log
  - abs
  - exp
  - dense: {units: 2}
loss: mse
train: {optimizer: adagrad, lr: 0.05, weight_decay: 0.05, batch: 4}
