package graph

import (
	"slices"

	"kiln/spec"
)

// dense is a convolution whose window is its whole input.
func (b *builder) dense(in []*Value) *Value {
	f, flattened := b.images[in[0]]
	if !flattened {
		f.image = in[0]
	}
	_, height, width := f.image.Shape.CHW()
	window := spec.Window{{Kernel: height, Stride: 1, Dilation: 1}, {Kernel: width, Stride: 1, Dilation: 1}}
	return b.convolve(f.image, &Convolution{In: f.image.Shape, Out: b.Layer.Shape, Window: window, Groups: 1, ChannelsLast: f.channelsLast})
}

func (b *builder) conv(in []*Value) *Value {
	l := b.Layer
	return b.convolve(in[0], &Convolution{In: in[0].Shape, Out: l.Shape, Window: l.Window, Groups: l.Groups, Connections: l.Connections})
}

func (b *builder) convolve(x *Value, c *Convolution) *Value {
	l := b.Layer
	if indices := b.indices[x]; indices != nil && c.mixesChannelsOnly() && !b.Training && !l.Int8 {
		return b.bias(b.lookUp(indices, c))
	}
	weights := b.filters(c)
	if !l.Int8 {
		return b.bias(b.Add(string(l.Kind), Conv{Convolution: c}, Batch(l.Shape), x, weights))
	}
	op := QuantisedConv{Convolution: c}
	op.Low, op.High = l.InputSteps()
	return b.bias(b.Add(string(l.Kind), op, Batch(l.Shape), x, weights, b.parameter(spec.WeightScale), b.parameter(spec.InputScale)))
}

func (b *builder) filters(c *Convolution) *Value {
	p := b.declared(spec.Weight)
	return b.Add("weight", Parameter{Parameter: p, Filters: c}, Type{Shape: p.Shape})
}

func (c *Convolution) mixesChannelsOnly() bool {
	point := spec.Axis{Kernel: 1, Stride: 1, Dilation: 1}
	return c.Window == spec.Window{point, point} && c.Groups == 1 && c.Connections == nil
}

// lookUp multiplies one-hot vectors by the layer's weights without making the vectors.
func (b *builder) lookUp(indices *Value, c *Convolution) *Value {
	table := b.Add("weight", Parameter{Parameter: b.declared(spec.Weight)}, Type{Shape: spec.Shape{c.Out[0], 1, c.In[0]}})
	table, indices = b.Add("repeat", Repeat{}, Batch(table.Shape), table), b.Flatten(indices)
	return b.Reshape(b.Add("look up", Gather{OneHot: true}, Batch(table.Shape.With(2, indices.Shape[0])), table, indices), c.Out...)
}

func (b *builder) convTranspose(in []*Value) *Value {
	l := b.Layer
	c := &Convolution{In: l.Shape, Out: in[0].Shape, Window: l.Window, Groups: l.Groups}
	return b.bias(b.Add(string(l.Kind), ConvTranspose{Convolution: c}, Batch(l.Shape), in[0], b.filters(c)))
}

func (b *builder) matMul(in []*Value) *Value {
	shape := b.Layer.Shape
	outer := shape[:len(shape)-2]
	stacked := func(x *Value) *Value {
		matrix := x.Shape[len(outer):]
		return b.Reshape(b.Broadcast(x, slices.Concat(outer, matrix)...), outer.Size(), matrix[0], matrix[1])
	}
	return b.Reshape(b.MatMul(stacked(in[0]), stacked(in[1])), shape...)
}

// MatMul multiplies [G, M, K] by [G, K, N].
func (g *Graph) MatMul(a, b *Value) *Value {
	return g.Add("matmul", MatMul{}, Batch(a.Shape.With(2, b.Shape[2])), a, b)
}
