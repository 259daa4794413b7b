package importer

import (
	"math"
	"slices"

	"kiln/gen/onnx/tensor"
	"kiln/spec"
)

func reduction(n *node) value {
	axes := tensor.Axes(n.list("axes", 1), n.rank())
	if len(axes) == 0 && !n.flag("noop_with_empty_axes") {
		axes = tensor.Range(0, n.rank())
	}
	result := n.reduce(n.Op, n.input(0), axes)
	if n.int("keepdims", 1) == 0 {
		return n.squeezed(result, axes...)
	}
	return result
}

// reduce leaves the axes in place, with size 1. Layers average or take the
// maximum, and the other reductions are made of those.
func (n *node) reduce(op string, x value, axes []int) value {
	n.keepSamplesApart(x, axes...)
	shape := slices.Clone(shapeOf(x))
	count := tensor.Size(tensor.Pick(shape, axes))
	for _, axis := range axes {
		shape[axis] = 1
	}
	t, isConstant := x.(tensor.Tensor)
	switch {
	case op == "ReduceL2":
		return n.activated(n.reduce("ReduceSumSquare", x, axes), spec.Activation{Name: spec.Sqrt})
	case op == "ReduceL1":
		return n.reduce("ReduceSum", n.activated(x, spec.Activation{Name: spec.Abs}), axes)
	case op == "ReduceSumSquare":
		return n.reduce("ReduceSum", n.apply("Mul", x, x), axes)
	case op == "ReduceMin":
		return n.apply("Neg", n.reduce("ReduceMax", n.apply("Neg", x), axes))
	case count == 1:
		return x
	case isConstant:
		return foldReduction(op, t.Matrix(tensor.Others(axes, len(shape))), shape)
	case op == "ReduceSum":
		return n.apply("Mul", n.reduce("ReduceMean", x, axes), tensor.Scalar(float64(count)))
	case op == "ReduceProd":
		tensor.Fail("kiln multiplies along an axis only in constants")
	}
	v := n.pooled(n.compact(n.viewOf(x)).first(tensor.Others(axes, len(shape))...), op == "ReduceMean")
	v.places = v.places.Reshape(shape...)
	return n.resultOf(v, x)
}

func foldReduction(op string, rows tensor.Tensor, shape []int) value {
	count := rows.Shape[1]
	return converted(tensor.Generate(shape, func(i int) float64 {
		sum, product, largest := 0.0, 1.0, math.Inf(-1)
		for _, x := range rows.Data[i*count:][:count] {
			sum, product, largest = sum+x, product*x, max(largest, x)
		}
		return map[string]float64{"ReduceSum": sum, "ReduceMean": sum / float64(count), "ReduceProd": product, "ReduceMax": largest}[op]
	}), rows.Element)
}

// pooled reduces each row of a compact view, by the layer whose cells gather just those values.
func (b *builder) pooled(v view, mean bool) view {
	rows, count, from := v.places.Shape[0], v.places.Shape[1], v.layer
	channels, height, width := from.Shape.CHW()
	local, global := spec.MaxPool, spec.GlobalMaxPool
	if mean {
		local, global = spec.AvgPool, spec.GlobalAvgPool
	}
	// gathers reports whether each row goes to a cell of its own, and notes which.
	var cells tensor.Tensor
	gathers := func(size int, cell func(place int) int) bool {
		if size != count {
			return false
		}
		cells = tensor.Generate([]int{rows}, func(row int) float64 { return float64(cell(int(v.places.Data[row*count]))) })
		for i, place := range v.places.Data {
			if cell(int(place)) != int(cells.Data[i/count]) {
				return false
			}
		}
		return true
	}
	all := func(size int) spec.Axis { return spec.Axis{Kernel: size, Stride: size, Dilation: 1} }
	var l *layer
	switch plane := height * width; {
	case gathers(plane, func(place int) int { return place / plane }):
		l = b.then(from, spec.Layer{Kind: global, Shape: spec.Shape{channels}})
	case gathers(width, func(place int) int { return place / width }):
		l = b.then(from, spec.Layer{Kind: local, Shape: spec.Shape{channels, height, 1}, Window: spec.Window{point, all(width)}})
	case gathers(height, func(place int) int { return place/plane*width + place%width }):
		l = b.then(from, spec.Layer{Kind: local, Shape: spec.Shape{channels, 1, width}, Window: spec.Window{all(height), point}})
	case mean && gathers(channels, func(place int) int { return place % plane }):
		l = b.mix(from, tensor.Scalar(1/float64(channels)).Expand([]int{1, channels}))
		l.Name, l.Frozen = "mean", true
	default:
		return b.whole(b.then(b.arrange(v, spec.Shape{rows, count}), spec.Layer{Kind: global, Shape: spec.Shape{rows}}), []int{rows})
	}
	return view{layer: l, places: cells}
}
