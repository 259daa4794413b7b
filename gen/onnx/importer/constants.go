package importer

import (
	"math"
	"slices"

	"kiln/gen/onnx/onnxpb"
	"kiln/gen/onnx/tensor"
)

func constant(n *node) value {
	switch {
	case n.attribute("value").GetT() != nil:
		return n.model.constant(n.attribute("value").T)
	case n.attribute("value_float") != nil:
		return tensor.Scalar(float64(n.attribute("value_float").GetF()))
	case n.attribute("value_floats") != nil:
		return n.floats("value_floats")
	case n.attribute("value_int") != nil:
		return tensor.Vector(onnxpb.Element_INT64, []int64{n.attribute("value_int").GetI()}).Reshape()
	case n.attribute("value_ints") != nil:
		return tensor.Vector(onnxpb.Element_INT64, n.attribute("value_ints").Ints)
	}
	tensor.Fail("kiln reads only dense constants of numbers")
	return nil
}

func integers(values ...int) tensor.Tensor { return tensor.Vector(onnxpb.Element_INT64, values) }

func constantOfShape(n *node) value {
	fill := tensor.Scalar(0)
	if stored := n.attribute("value").GetT(); stored != nil {
		fill = n.model.constant(stored)
	}
	return fill.Reshape().Expand(n.constant(0).Ints())
}

func sequence(n *node) value {
	first, end, step := n.constant(0).Item(), n.constant(1).Item(), n.constant(2).Item()
	count := tensor.Scalar(max(0, math.Ceil((end-first)/step))).Ints()
	t := tensor.Generate(count, func(i int) float64 { return first + float64(i)*step })
	t.Element = n.constant(0).Element
	return t
}

// declaredShape is the first input's shape with the batch that the model declares.
func (n *node) declaredShape() []int {
	sizes := slices.Clone(shapeOf(n.input(0)))
	if varies(n.input(0)) && n.batch > 1 {
		sizes[0] *= n.batch
	}
	return sizes
}

func shape(n *node) value {
	axes := sliced(n.rank(), n.int("start", 0), n.int("end", n.rank()), 1)
	return n.measured(func(sizes []int) tensor.Tensor { return integers(tensor.Pick(sizes, axes)...) })
}

func size(n *node) value {
	return n.measured(func(sizes []int) tensor.Tensor { return integers(tensor.Size(sizes)).Reshape() })
}

// measured returns a constant that is made from the first input's shape.
func (n *node) measured(measure func(sizes []int) tensor.Tensor) value {
	if batchOf(n.input(0)).axis == 0 {
		return measure(n.declaredShape())
	}
	return measure(n.declaredShape()).WithTwo(measure(shapeForTwo(n.input(0))))
}

func identity(n *node) value { return n.input(0) }

func dropout(n *node) value {
	if n.has(2) && n.constant(2).Item() != 0 && n.number("ratio", 1, 0.5) != 0 {
		tensor.Fail(inTraining)
	}
	return n.input(0)
}

const inTraining = "it is in training mode; export the model for inference (in PyTorch, after eval())"
