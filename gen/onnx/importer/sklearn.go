package importer

import (
	"slices"

	"kiln/gen/onnx/onnxpb"
	"kiln/gen/onnx/tensor"
	"kiln/spec"
)

// The operators of the domain ai.onnx.ml that scikit-learn's pipelines use.

func scaler(n *node) value {
	return n.apply("Mul", n.apply("Sub", n.retyped(n.input(0), float), n.floats("offset")), n.floats("scale"))
}

func normalizer(n *node) value {
	norm := n.text("norm", "MAX")
	if norm != "L1" && norm != "L2" {
		tensor.Fail("kiln has only the norms L1 and L2")
	}
	last := tensor.Axis(-1, n.rank())
	if v := n.view(0); norm == "L1" && v.layer.Activation.Name == spec.Softmax && v.inOrder() &&
		len(v.layer.Shape) == 1 && v.shape()[last] == v.layer.Shape[0] {
		return n.input(0) // probabilities already
	}
	return n.unit("Reduce"+norm, last)
}

func featureExtractor(n *node) value {
	x := n.input(0)
	if n.rank() == 1 { // it gives a row
		x = n.unsqueezed(x, 0)
	}
	indices := n.regrouped(n.input(1), func(shape []int) []int { return []int{tensor.Size(shape)} })
	return n.gathered(x, tensor.Axis(-1, len(shapeOf(x))), indices)
}

func binarizer(n *node) value {
	return n.retyped(n.apply("Greater", n.input(0), tensor.Scalar(n.float("threshold", 0))), elementOf(n.input(0)))
}

func linearRegressor(n *node) value { return n.transformed(n.linearScores()) }

func (n *node) linearScores() value {
	last := tensor.Axis(-1, n.rank())
	features, coefficients := max(1, shapeOf(n.input(0))[last]), n.floats("coefficients")
	var x value = n.product(n.retyped(n.input(0), float), last, coefficients.Reshape(len(coefficients.Data)/features, features), 0)
	if intercepts := n.floats("intercepts"); len(intercepts.Data) > 0 {
		x = n.apply("Add", x, intercepts)
	}
	return x
}

func (n *node) transformed(x value) value {
	last := len(shapeOf(x)) - 1
	switch transform := n.text("post_transform", "NONE"); transform {
	case "NONE":
		return x
	case "LOGISTIC":
		if opposed(n.floats("coefficients").Data) && opposed(n.floats("intercepts").Data) && shapeOf(x)[last] == 2 {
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

// linearClassifier gives the labels, if they are numbers, and then the scores.
func linearClassifier(n *node) value {
	scores := n.linearScores()
	last := len(shapeOf(scores)) - 1
	if shapeOf(scores)[last] == 1 {
		tensor.Fail("it has one row of coefficients for two classes")
	}
	results := []value{nil, n.transformed(scores)}
	if labels := n.attribute("classlabels_ints").GetInts(); len(labels) == shapeOf(scores)[last] {
		results[0] = n.gathered(tensor.Vector(onnxpb.Element_INT64, labels), 0, n.squeezed(n.firstLargest(scores, last), last))
	}
	return results
}
