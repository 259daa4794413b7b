name: table
input: {shape: [6]}
classes: [cheap, dear]
layers:
  - dense: {units: 8, activation: relu}
  - dense: {units: 2}
loss: cross_entropy
train: {optimizer: adam, lr: 0.01, batch: 16, epochs: 20, validation: 0.2}
data:
  task: classify
  target: price band
  header: true
  decimal: ","
  scale: false
  columns:
    id: ignore
    area (m²): number
    $ per month: number_or_missing
    "4": {category: {values: 3}}
  augment: {noise: 0.05}
