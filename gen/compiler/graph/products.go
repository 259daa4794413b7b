package graph

import (
	"slices"

	"kiln/spec"
)

// dense is a convolution whose window is one position, or all of a flattened image.
func (b *builder) dense(in []*Value) *Value {
	if len(in[0].Shape) > 1 {
		return b.convolve(in[0], &Convolution{In: in[0].Shape, Out: b.shape, Window: spec.Window{point, point}, Groups: 1})
	}
	f, flattened := b.images[in[0]]
	if !flattened {
		f.image = in[0]
	}
	_, height, width := f.image.Shape.CHW()
	window := spec.Window{{Kernel: height, Stride: 1, Dilation: 1}, {Kernel: width, Stride: 1, Dilation: 1}}
	return b.convolve(f.image, &Convolution{In: f.image.Shape, Out: b.shape, Window: window, Groups: 1, ChannelsLast: f.channelsLast})
}

func (b *builder) conv(in []*Value) *Value {
	l, x, window := b.Layer, in[0], b.Layer.Window
	if b.ragged {
		x, window[1] = b.Neighbours(x, window[1]), spec.Axis{Kernel: window[1].Kernel, Stride: 1, Dilation: 1}
	}
	return b.convolve(x, &Convolution{In: x.Shape, Out: b.shape, Window: window, Groups: l.Groups, Connections: l.Connections})
}

func (b *builder) convolve(x *Value, c *Convolution) *Value {
	l := b.Layer
	if indices := b.indices[x]; indices != nil && c.mixesChannelsOnly() && !b.Training && !l.Int8 {
		return b.bias(b.lookUp(indices, c))
	}
	weights := b.filters(c)
	if !l.Int8 {
		return b.bias(b.Add(string(l.Kind), Conv{Convolution: c}, Batch(b.shape), x, weights))
	}
	op := QuantisedConv{Convolution: c, EachPosition: l.ScalesEachPosition()}
	op.Low, op.High = l.InputSteps()
	in := []*Value{x, weights, b.parameter(spec.WeightScale), b.parameter(spec.InputScale)}
	if !l.SharesInput {
		return b.bias(b.Add(string(l.Kind), op, Batch(b.shape), in...))
	}
	results := b.AddNode(string(l.Kind), op, []Type{Batch(b.shape), Batch(x.Shape)}, append(in, b.parameter(spec.ShortcutScale))).Out
	b.shortcuts[l.Name] = results[1]
	return b.bias(results[0])
}

func (b *builder) filters(c *Convolution) *Value {
	p := b.declared(spec.Weight)
	return b.Add("weight", Parameter{Parameter: p, Filters: c}, Type{Shape: p.Shape})
}

// point is the axis of a window along which nothing happens.
var point = spec.Axis{Kernel: 1, Stride: 1, Dilation: 1}

func (c *Convolution) mixesChannelsOnly() bool {
	return c.Window == spec.Window{point, point} && c.Groups == 1 && c.Connections == nil
}

// lookUp multiplies one-hot vectors by the layer's weights without making the vectors.
func (b *builder) lookUp(indices *Value, c *Convolution) *Value {
	table := b.Add("weight", Parameter{Parameter: b.declared(spec.Weight)}, Type{Shape: spec.Shape{c.Out[0], 1, c.In[0]}})
	indices = b.Flatten(indices)
	return b.Reshape(b.Add("look up", LookUp{OneHot: true}, Batch(table.Shape.With(2, indices.Shape[0])), table, indices), c.Out...)
}

func (b *builder) convTranspose(in []*Value) *Value {
	l := b.Layer
	if !b.Training && l.Shape[0] <= fewFilters && l.Groups == 1 && tiles(l) {
		return b.bias(b.blocks(in[0]))
	}
	c := &Convolution{In: l.Shape, Out: in[0].Shape, Window: l.Window, Groups: l.Groups}
	return b.bias(b.Add(string(l.Kind), ConvTranspose{Convolution: c}, Batch(l.Shape), in[0], b.filters(c)))
}

// fewFilters are too few to fill a vector at each cell of a transposed convolution's result.
const fewFilters = 4

// tiles reports whether a transposed convolution's windows follow each other with no gap or overlap.
func tiles(l *spec.Layer) bool {
	return l.OutputPadding == [2]int{} && !slices.ContainsFunc(l.Window[:], func(a spec.Axis) bool {
		return a != spec.Axis{Kernel: a.Stride, Stride: a.Stride, Dilation: 1}
	})
}

// blocks is such a convolution as one product, which gives each position its whole block of the result.
func (b *builder) blocks(x *Value) *Value {
	l := b.Layer
	channels, height, width := x.Shape.CHW()
	weights := b.parameter(spec.Weight)
	block := weights.Shape[1:].Size()
	weights = b.Broadcast(b.Reshape(b.Add("repeat", Repeat{}, Batch(weights.Shape), weights), 1, channels, block), height, channels, block)
	product := b.MatMul(b.MoveAxis(b.Reshape(x, channels, height, width), 0, 2), weights)
	cells := b.Reshape(product, height, width, l.Shape[0], l.Window[0].Kernel, l.Window[1].Kernel)
	return b.Reshape(b.Transpose(cells, 2, 0, 3, 1, 4), l.Shape...)
}

func (b *builder) matMul(in []*Value) *Value {
	shape := b.shape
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
