package main

import (
	"fmt"
	"log"
	"math"

	"kiln/runtime/weights"
)

// portable races the portable kernels, on one thread, against the loops that one would write by hand.
func portable(n network, record recorder) {
	p, plain := n.predictor("generic", 1), plainNetworks[n.name](n.tensors)
	for _, samples := range []int{1, 16} {
		got, src := n.slices(samples, 1)
		want, in, out := make([]float32, len(got)), n.predict[0].InputSize, n.predict[0].OutputSize
		t := race(func() { must(p.Forward(got, src)) }, func() {
			for i := range samples {
				plain(want[i*out:][:out], src[i*in:][:in])
			}
		})
		for i := range want {
			if !(math.Abs(float64(got[i]-want[i])) < 1e-3) {
				log.Fatalf("output %d is %v, and by plain loops %v", i, got[i], want[i])
			}
		}
		batch := fmt.Sprintf("batch %2d/", samples)
		record(batch+"portable microseconds a sample", t[0]*1e6/float64(samples))
		record(batch+"plain microseconds a sample", t[1]*1e6/float64(samples))
		record(batch+"speed-up", t[1]/t[0])
	}
}

var plainNetworks = map[string]func(weights.Tensors) func(dst, src []float32){
	"dense": func(w weights.Tensors) func(dst, src []float32) {
		a, b := make([]float32, 300), make([]float32, 100)
		return func(dst, src []float32) {
			dense(a, src, w["a.weight"].Data, w["a.bias"].Data)
			dense(b, relu(a), w["b.weight"].Data, w["b.bias"].Data)
			dense(dst, relu(b), w["c.weight"].Data, w["c.bias"].Data)
		}
	},
	"conv": func(w weights.Tensors) func(dst, src []float32) {
		a, pooledA := make([]float32, 32*30*30), make([]float32, 32*15*15)
		b, pooledB := make([]float32, 64*13*13), make([]float32, 64*6*6)
		return func(dst, src []float32) {
			conv(a, src, 32, w["a.weight"], w["a.bias"].Data)
			maxPool(pooledA, relu(a), 30)
			conv(b, pooledA, 15, w["b.weight"], w["b.bias"].Data)
			maxPool(pooledB, relu(b), 13)
			dense(dst, pooledB, w["c.weight"].Data, w["c.bias"].Data)
		}
	},
}

func dense(dst, src, weight, bias []float32) {
	for unit := range dst {
		sum, row := bias[unit], weight[unit*len(src):][:len(src)]
		for i, x := range src {
			sum += x * row[i]
		}
		dst[unit] = sum
	}
}

func conv(dst, src []float32, side int, weight weights.Tensor, bias []float32) {
	channels, taps := weight.Shape[1], weight.Shape[2]
	out := side - taps + 1
	for f := range bias {
		for y := range out {
			for x := range out {
				sum := bias[f]
				for c := range channels {
					for i := range taps {
						for j := range taps {
							sum += src[(c*side+y+i)*side+x+j] * weight.Data[((f*channels+c)*taps+i)*taps+j]
						}
					}
				}
				dst[(f*out+y)*out+x] = sum
			}
		}
	}
}

func maxPool(dst, src []float32, side int) {
	out := side / 2
	for c := range len(src) / (side * side) {
		for y := range out {
			for x := range out {
				corner := (c*side+2*y)*side + 2*x
				dst[(c*out+y)*out+x] = max(src[corner], src[corner+1], src[corner+side], src[corner+side+1])
			}
		}
	}
}

func relu(values []float32) []float32 {
	for i, x := range values {
		values[i] = max(x, 0)
	}
	return values
}
