package importer

import (
	"slices"

	"kiln/gen/onnx/tensor"
	"kiln/spec"
)

func gemm(n *node) value {
	a, b := n.input(0), n.input(1)
	if n.rank() > 2 { // early exporters left the flattening implied
		a = n.flattened(a, 1)
	}
	if n.flag("transA") {
		a = n.transposed(a, 1, 0)
	}
	var result value
	if weight, ok := b.(tensor.Tensor); ok && n.flag("transB") {
		result = n.product(a, len(shapeOf(a))-1, weight, 1)
	} else if n.flag("transB") {
		result = n.multiply(a, n.transposed(b, 1, 0))
	} else {
		result = n.multiply(a, b)
	}
	if alpha := n.float("alpha", 1); alpha != 1 {
		result = n.apply("Mul", result, tensor.Scalar(alpha))
	}
	if beta := n.float("beta", 1); n.has(2) && beta != 0 {
		result = n.apply("Add", result, n.apply("Mul", n.input(2), tensor.Scalar(beta)))
	}
	return result
}

func matMul(n *node) value { return n.multiply(n.input(0), n.input(1)) }

func (n *node) multiply(a, b value) value {
	x, axis, input := a, len(shapeOf(a))-1, 1
	weight, ok := b.(tensor.Tensor)
	if !ok {
		x, axis, input = b, max(0, len(shapeOf(b))-2), 0
		if weight, ok = a.(tensor.Tensor); !ok {
			tensor.Fail("both of its factors depend on the input, as in attention")
		}
	}
	for rank := len(weight.Shape); rank > 2 && rank <= len(shapeOf(x)) && weight.Shape[0] == 1; rank-- {
		weight = weight.Reshape(weight.Shape[1:]...)
	}
	switch {
	case len(weight.Shape) == 1:
		return n.squeezed(n.product(x, axis, weight.Reshape(1, len(weight.Data)), input), axis)
	case input == 1 && len(weight.Shape) == 2:
		weight = weight.Transpose([]int{1, 0})
	}
	return n.product(x, axis, weight, input)
}

// product multiplies x along an axis by a matrix that has a row for each
// result, and came from the node's input of that number.
func (n *node) product(x value, axis int, weight tensor.Tensor, input int) value {
	shape := slices.Clone(shapeOf(x))
	if len(shape) == 0 || len(weight.Shape) != 2 || weight.Shape[1] != shape[axis] {
		tensor.Fail("cannot multiply the shape %v by weights of the shape %v", shape, weight.Shape)
	}
	place := batchOf(x)
	if holdsBatch(x, axis) {
		place = batchPlace{} // the weights fit one sample only, as after a Reshape to [1, -1]
	} else {
		n.keepSamplesApart(x, axis)
	}
	units, length := weight.Shape[0], shape[axis]
	shape[axis] = units
	if t, ok := x.(tensor.Tensor); ok {
		t = t.Matrix([]int{axis})
		columns := t.Shape[1]
		tensor.Size([]int{units, length, columns}) // bounds the work
		return tensor.Generate([]int{units, columns}, func(i int) (sum float64) {
			for k := range length {
				sum += weight.Data[i/columns*length+k] * t.Data[k*columns+i%columns]
			}
			return sum
		}).FromMatrix([]int{axis}, shape)
	}
	var l *layer
	if v := n.viewOf(x); len(v.places.Data) == length {
		l = n.dense(v, weight)
	} else {
		l = n.mix(n.channels(v, axis), weight)
	}
	l.Name = n.layerName(input)
	return withBatch(n.signal(n.restored(l, []int{axis}, shape)), place)
}

// dense reads all of a view. Whatever order that has, the weights can take it on.
func (b *builder) dense(v view, weight tensor.Tensor) *layer {
	flat := spec.Shape{v.layer.Shape.Size()}
	if b.inOrder(v) || interleavedRows(v) == v.layer.Shape[0] {
		return b.mix(b.arrange(v, flat), weight)
	}
	if len(v.layer.Shape) > 1 && len(v.places.Data) < flat[0] {
		if part := b.wire(v, spec.Shape{len(v.places.Data)}); part != nil {
			return b.mix(part, weight)
		}
	}
	return b.mix(b.reshape(v.layer, flat), scattered(weight, v.places.Ints(), flat[0]))
}

// scattered turns weights that read picks of some channels into weights that read them all.
func scattered(weight tensor.Tensor, picks []int, channels int) tensor.Tensor {
	shape := slices.Clone(weight.Shape)
	shape[1] = channels
	result, taps := tensor.Generate(shape, func(int) float64 { return 0 }), tensor.Size(shape[2:])
	for i, w := range weight.Data {
		if pick := picks[i/taps%len(picks)]; pick != zero {
			result.Data[(i/taps/len(picks)*channels+pick)*taps+i%taps] += w
		}
	}
	return result
}
