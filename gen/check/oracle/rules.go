package oracle

import "kiln/spec"

// rule is the meaning of one kind of layer, without its activation.
type rule struct {
	forward  func(c call, y []float64)                    // y starts as zeros
	backward func(c call, dy []float64, into derivatives) // adds to what is there; nil if the result has no gradient
}

var rules = map[spec.Kind]rule{
	spec.Dense:         {denseForward, denseBackward},
	spec.Conv:          {convForward, convBackward},
	spec.ConvTranspose: {convTransposeForward, convTransposeBackward},
	spec.MaxPool:       weighted(maxPool),
	spec.AvgPool:       weighted(avgPool),
	spec.GlobalMaxPool: weighted(globalMaxPool),
	spec.GlobalAvgPool: weighted(globalAvgPool),
	spec.BatchNorm:     {normForward, normBackward},
	spec.LayerNorm:     {normForward, normBackward},
	spec.GroupNorm:     {normForward, normBackward},
	spec.Scale:         {scaleForward, scaleBackward},
	spec.PReLU:         {preluForward, preluBackward},
	spec.Dropout:       weighted(dropout),
	spec.Concat:        weighted(concat),
	spec.Flatten:       weighted(flatten),
	spec.DepthToSpace:  weighted(depthToSpace),
	spec.Pad:           weighted(pad),
	spec.Identity:      weighted(same),
	spec.Reshape:       weighted(same),
	spec.Transpose:     weighted(transpose),
	spec.Slice:         weighted(slice),
	spec.Split:         weighted(slice),
	spec.Upsample:      weighted(resize),
	spec.Resize:        weighted(resize),
	spec.Broadcast:     weighted(sum),
	spec.Add:           weighted(sum),
	spec.Sub:           pairwise(difference),
	spec.Mul:           pairwise(product),
	spec.Div:           pairwise(quotient),
	spec.Max:           weighted(extreme(above)),
	spec.Min:           weighted(extreme(below)),
	spec.Where:         weighted(where),
	spec.Reduce:        weighted(reduce),
	spec.Gather:        weighted(gather),
	spec.MatMul:        {matMulForward, matMulBackward},
	spec.Tensor:        {tensorForward, tensorBackward},
	spec.RMSNorm:       {normForward, normBackward},
	spec.Embedding:     {embeddingForward, embeddingBackward},
	spec.Positions:     {positionsForward, positionsBackward},
	spec.Rotary:        weighted(rotary),
	spec.Attention:     {attentionForward, attentionBackward},
	spec.First:         weighted(end),
	spec.Last:          weighted(end),
	spec.LSTM:          recurrent,
	spec.GRU:           recurrent,
	spec.RNN:           recurrent,
	spec.Compare:       {forward: compare},
	spec.ArgMax:        {forward: argMax},
	spec.OneHot:        {forward: oneHot},
}

// call is a layer with all that it reads.
type call struct {
	*spec.Layer
	pass         *Pass
	longest      []spec.Shape // the Inputs, before any is cut to a length
	inputs       [][]float64
	weight, bias []float64 // nil if it has none
}

// results returns how many values the layer gives for the batch.
func (c call) results() int { return c.pass.Samples * c.Shape.Size() }

// derivatives are the loss's, by what a call reads.
type derivatives struct {
	inputs       [][]float64
	tensors      map[spec.Role][]float64
	weight, bias []float64 // those of the tensors
}

func (c call) zeroDerivatives() derivatives {
	d := derivatives{tensors: map[spec.Role][]float64{}}
	for _, parameter := range c.Parameters() {
		d.tensors[parameter.Role] = make([]float64, parameter.Shape.Size())
	}
	d.weight, d.bias = d.tensors[spec.Weight], d.tensors[spec.Bias]
	return d
}

func (p *Pass) call(l *spec.Layer) call {
	c := call{Layer: l, pass: p, longest: l.Inputs}
	for i, source := range l.From {
		values := p.Values[source]
		if conv, shared := l.RoundedBy[i]; shared {
			values = p.shortcut(&spec.Layer{Name: conv, From: l.From[i : i+1]})
		}
		c.inputs = append(c.inputs, values)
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
