package oracle

import "kiln/spec"

// rule is the meaning of one kind of layer, without its activation.
type rule struct {
	forward  func(c call, y []float64)                    // y starts as zeros
	backward func(c call, dy []float64, into derivatives) // adds to what is there
}

var rules = map[spec.Kind]rule{
	spec.Dense:         {denseForward, denseBackward},
	spec.Conv:          {convForward, convBackward},
	spec.MaxPool:       weighted(maxPool),
	spec.AvgPool:       weighted(avgPool),
	spec.GlobalMaxPool: weighted(globalMaxPool),
	spec.GlobalAvgPool: weighted(globalAvgPool),
	spec.BatchNorm:     {normForward, normBackward},
	spec.LayerNorm:     {normForward, normBackward},
	spec.Scale:         {scaleForward, scaleBackward},
	spec.PReLU:         {preluForward, preluBackward},
	spec.Mul:           {mulForward, mulBackward},
	spec.Add:           weighted(sum),
	spec.Sub:           weighted(difference),
	spec.Identity:      weighted(sum),
	spec.Reshape:       weighted(sum),
	spec.Dropout:       weighted(dropout),
	spec.Concat:        weighted(concat),
	spec.Flatten:       weighted(flatten),
	spec.DepthToSpace:  weighted(depthToSpace),
	spec.Pad:           weighted(pad),
}

// call is a layer with all that it reads.
type call struct {
	*spec.Layer
	pass         *Pass
	inputs       [][]float64
	weight, bias []float64 // nil if it has none
}

// derivatives are the loss's, by what a call reads.
type derivatives struct {
	inputs       [][]float64
	weight, bias []float64
}

func (p *Pass) call(l *spec.Layer) call {
	c := call{Layer: l, pass: p}
	for _, source := range l.From {
		c.inputs = append(c.inputs, p.Values[source])
	}
	for _, parameter := range l.Parameters() {
		switch parameter.Role {
		case spec.Weight:
			c.weight = p.weights[parameter.Name]
		case spec.Bias:
			c.bias = p.weights[parameter.Name]
		}
	}
	if l.Int8 {
		return c.quantised()
	}
	return c
}

// term says that output value to has the term factor * value from of one of the inputs.
type term func(to, input, from int, factor float64)

// weighted makes the rule of a layer whose outputs are weighted sums of its inputs' values.
func weighted(terms func(call, term)) rule {
	return rule{
		forward: func(c call, y []float64) {
			terms(c, func(to, input, from int, factor float64) { y[to] += factor * c.inputs[input][from] })
		},
		backward: func(c call, dy []float64, into derivatives) {
			terms(c, func(to, input, from int, factor float64) { into.inputs[input][from] += factor * dy[to] })
		},
	}
}

// pixels returns the number of values in one channel.
func pixels(s spec.Shape) int { return s[1:].Size() }

// channelOf returns a function from an index in a batch to its channel.
func channelOf(s spec.Shape) func(int) int {
	channels, size := s[0], pixels(s)
	return func(i int) int { return i / size % channels }
}
