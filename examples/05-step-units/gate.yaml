name: gate
input: {shape: [2]}
layers:
  - dense: {name: out, units: 1, activation: step}
