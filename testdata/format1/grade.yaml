input: {shape: [10]}
layers:
  - dense: {name: hidden, units: 8, activation: tanh}
  - dropout: {rate: 0.1}
  - dense: {name: out, units: 3}
loss: cross_entropy
train: {optimizer: sgd, momentum: 0.9, lr: 0.002, schedule: cosine, batch: 4, epochs: 150, validation: 0.2}
data:
  target: grade
  columns:
    length: number_or_missing
    mass: number_or_missing
    colour: {category: {values: 4}}
    ripe: {category: {values: 2}}
