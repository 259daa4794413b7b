name: patches
input: {shape: [3, 72, 72]}
layers:
  - conv: {filters: 80, kernel: 4, stride: 4, bias: false}
  - batchnorm: {activation: gelu, name: m0}
  - conv: {filters: 80, kernel: 5, padding: 2, groups: 80, bias: false}
  - batchnorm: {activation: gelu, name: d0}
  - add: {from: [d0, m0], name: s0}
  - conv: {filters: 80, kernel: 1, bias: false}
  - batchnorm: {activation: gelu, name: m1}
  - conv: {filters: 80, kernel: 5, padding: 2, groups: 80, bias: false}
  - batchnorm: {activation: gelu, name: d1}
  - add: {from: [d1, m1], name: s1}
  - conv: {filters: 80, kernel: 1, bias: false}
  - batchnorm: {activation: gelu, name: m2}
  - conv: {filters: 80, kernel: 5, padding: 2, groups: 80, bias: false}
  - batchnorm: {activation: gelu, name: d2}
  - add: {from: [d2, m2], name: s2}
  - conv: {filters: 80, kernel: 1, bias: false}
  - batchnorm: {activation: gelu, name: m3}
  - global_avgpool
  - dense: {units: 16}
loss: cross_entropy
train: {optimizer: adamw, lr: 0.001, batch: 48, epochs: 2}
