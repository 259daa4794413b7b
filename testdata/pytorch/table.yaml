input: {shape: [4]}
layers:
  - dense: {name: wide, units: 5, activation: tanh}
  - batchnorm: {activation: relu6}
  - mul: {from: [batchnorm1, wide]}
  - dense: {units: 2}
loss: mse
train: {optimizer: rmsprop, lr: 0.01, momentum: 0.5, eps: 0.001, weight_decay: 0.05, batch: 4}
