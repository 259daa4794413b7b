package importer

import (
	"slices"

	"kiln/gen/onnx/tensor"
	"kiln/spec"
)

// The operators of the domain ai.onnx.ml that scikit-learn's pipelines use.

func scaler(n *node) value {
	return n.apply("Mul", n.apply("Sub", n.input(0), n.floats("offset")), n.floats("scale"))
}

func normalizer(n *node) value {
	norm := n.text("norm", "MAX")
	if norm != "L1" && norm != "L2" {
		tensor.Fail("kiln has only the norms L1 and L2")
	}
	last := tensor.Axis(-1, n.rank())
	if v := n.view(0); norm == "L1" && v.layer.Activation.Name == spec.Softmax && n.inOrder(v) &&
		len(v.layer.Shape) == 1 && v.places.Shape[last] == v.layer.Shape[0] {
		return n.input(0) // probabilities already
	}
	return n.unit("Reduce"+norm, last)
}

func featureExtractor(n *node) value {
	return n.taken(n.input(0), tensor.Axis(-1, n.rank()), n.constant(1).Ints())
}

func linearRegressor(n *node) value {
	last := tensor.Axis(-1, n.rank())
	features, coefficients := max(1, shapeOf(n.input(0))[last]), n.floats("coefficients")
	x := n.product(n.input(0), last, coefficients.Reshape(len(coefficients.Data)/features, features), 0)
	if intercepts := n.floats("intercepts"); len(intercepts.Data) > 0 {
		x = n.apply("Add", x, intercepts)
	}
	switch transform := n.text("post_transform", "NONE"); transform {
	case "NONE":
		return x
	case "LOGISTIC":
		if opposed(coefficients.Data) && opposed(n.floats("intercepts").Data) && shapeOf(x)[last] == 2 {
			// The sigmoids of -z and z, as a softmax, stay two classes when they are fine-tuned.
			return n.softmax(n.apply("Mul", x, tensor.Scalar(0.5)), spec.Softmax, []int{last})
		}
		return n.activated(x, spec.Activation{Name: spec.Sigmoid})
	case "SOFTMAX":
		return n.softmax(x, spec.Softmax, []int{last})
	default:
		tensor.Fail("kiln has no post_transform %s", quote(transform))
		return nil
	}
}

// opposed reports whether the second half of some weights is the negative of the first.
func opposed(weights []float64) bool {
	half := len(weights) / 2
	return slices.EqualFunc(weights[:half], weights[half:], func(a, b float64) bool { return a == -b })
}

// linearClassifier gives the scores, which follow the labels.
func linearClassifier(n *node) value {
	scores := linearRegressor(n)
	if shape := shapeOf(scores); shape[len(shape)-1] == 1 {
		tensor.Fail("it has one row of coefficients for two classes")
	}
	return []value{nil, scores}
}
