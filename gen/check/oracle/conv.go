package oracle

import (
	"runtime"
	"sync"

	"kiln/spec"
)

// patch is the input under one window, over the channels of one group, in a filter's order.
type patch struct {
	values []float64
	from   []int // where each lies in the input; negative for padding
	filter int   // the group's first
	to     int   // that filter's output
}

// eachPatch visits the patches at every step-th output position, from the first given.
func eachPatch(c call, first, step int, visit func(*patch)) {
	inputs, outputs := pixels(c.Inputs[0]), pixels(c.Shape)
	channels, filters, length := c.Inputs[0][0]/c.Groups, c.Shape[0]/c.Groups, len(c.weight)/c.Shape[0]
	p, x := patch{values: make([]float64, length), from: make([]int, length)}, c.inputs[0]
	var cells []int
	for position := first; position < outputs; position += step {
		cells = window(c.Layer, position, cells)
		for group := range c.pass.Samples * c.Groups {
			for channel := range channels {
				values, from := row(p.values, channel, len(cells)), p.from[channel*len(cells):]
				for i, cell := range cells {
					if values[i], from[i] = 0, cell; cell >= 0 {
						from[i] += (group*channels + channel) * inputs
						values[i] = x[from[i]]
					}
				}
			}
			p.filter, p.to = group%c.Groups*filters, group*filters*outputs+position
			visit(&p)
		}
	}
}

func convForward(c call, y []float64) {
	weight, length := connected(c, c.weight), len(c.weight)/c.Shape[0]
	filters, outputs := c.Shape[0]/c.Groups, pixels(c.Shape)
	workers := min(runtime.GOMAXPROCS(0), 1+len(y)*length>>24)
	var done sync.WaitGroup
	for worker := range workers {
		done.Go(func() {
			eachPatch(c, worker, workers, func(p *patch) {
				i := 0
				for ; i+4 <= filters; i += 4 {
					for k, sum := range fourDots(weight[(p.filter+i)*length:], p.values) {
						y[p.to+(i+k)*outputs] = sum
					}
				}
				for ; i < filters; i++ {
					y[p.to+i*outputs] = dot(row(weight, p.filter+i, length), p.values)
				}
			})
		})
	}
	done.Wait()
	addBias(c, y)
}

// fourDots multiplies x by four rows, reading it once. The self-test of a large network spends most of its time here.
func fourDots(rows, x []float64) [4]float64 {
	n := len(x)
	a, b, c, d := rows[:n], rows[n:][:n], rows[2*n:][:n], rows[3*n:][:n]
	var sumA, sumB, sumC, sumD float64
	for i, value := range x {
		sumA += a[i] * value
		sumB += b[i] * value
		sumC += c[i] * value
		sumD += d[i] * value
	}
	return [4]float64{sumA, sumB, sumC, sumD}
}

func convBackward(c call, dy []float64, into derivatives) {
	weight, length := connected(c, c.weight), len(c.weight)/c.Shape[0]
	filters, outputs := c.Shape[0]/c.Groups, pixels(c.Shape)
	dx := make([]float64, length)
	eachPatch(c, 0, 1, func(p *patch) {
		clear(dx)
		for i := range filters {
			addScaled(row(into.weight, p.filter+i, length), dy[p.to+i*outputs], p.values)
			addScaled(dx, dy[p.to+i*outputs], row(weight, p.filter+i, length))
		}
		for i, from := range p.from {
			if from >= 0 {
				into.inputs[0][from] += dx[i]
			}
		}
	})
	copy(into.weight, connected(c, into.weight))
	biasBackward(c, dy, into)
}

// mirrored returns the convolution whose backward pass a transposed one is, on an input shaped like its result.
func mirrored(c call, input []float64) call {
	l := *c.Layer
	l.Inputs, l.Shape = []spec.Shape{c.Shape}, c.Inputs[0]
	return call{Layer: &l, pass: c.pass, inputs: [][]float64{input}, weight: c.weight}
}

func convTransposeForward(c call, y []float64) {
	convBackward(mirrored(c, make([]float64, len(y))), c.inputs[0], derivatives{inputs: [][]float64{y}, weight: make([]float64, len(c.weight))})
	addBias(c, y)
}

func convTransposeBackward(c call, dy []float64, into derivatives) {
	conv, dx := mirrored(c, dy), make([]float64, len(c.inputs[0]))
	convForward(conv, dx)
	addScaled(into.inputs[0], 1, dx)
	convBackward(conv, c.inputs[0], derivatives{inputs: [][]float64{make([]float64, len(dy))}, weight: into.weight})
	biasBackward(c, dy, into)
}

// connected returns a tensor shaped like the weights, with zeros for absent connections.
func connected(c call, tensor []float64) []float64 {
	if c.Connections == nil {
		return tensor
	}
	kept, cells := make([]float64, len(tensor)), c.Window[0].Kernel*c.Window[1].Kernel
	for filter, channels := range c.Connections {
		for _, channel := range channels {
			link := filter*c.Inputs[0][0] + channel
			copy(row(kept, link, cells), row(tensor, link, cells))
		}
	}
	return kept
}
