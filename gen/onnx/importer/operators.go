package importer

import "kiln/gen/onnx/tensor"

// operator evaluates a node to a value, or to a []value if it has several outputs.
type operator func(*node) value

// operators lists all but the elementwise ones, which functions and
// activations list. Branches evaluate nodes in turn, so init fills it.
var operators map[string]operator

func init() {
	operators = map[string]operator{
		"Constant": constant, "ConstantOfShape": constantOfShape, "Range": sequence, "Shape": shape, "Size": size,
		"Identity": identity, "Dropout": dropout, "Cast": cast, "CastLike": castLike, "If": branch,

		"Reshape": reshape, "Flatten": flatten, "Squeeze": squeeze, "Unsqueeze": unsqueeze, "Transpose": transpose,
		"Slice": slice, "Split": split, "Gather": gather, "Expand": expand, "Tile": tile, "Pad": pad, "Concat": concat,

		"Conv": conv, "MaxPool": pool, "AveragePool": pool, "GlobalAveragePool": globalPool, "GlobalMaxPool": globalPool,
		"ConvTranspose": convTranspose, "Resize": resize, "Upsample": resize, "DepthToSpace": depthToSpace,
		"Gemm": gemm, "MatMul": matMul, "PRelu": prelu, "Softmax": softmax, "LogSoftmax": softmax,

		"Sum": variadic, "Mean": variadic, "Max": variadic, "Min": variadic, "Celu": celu, "Swish": swish, "ImageScaler": imageScaler,

		"ReduceMean": reduction, "ReduceMax": reduction, "ReduceMin": reduction, "ReduceSum": reduction,
		"ReduceProd": reduction, "ReduceSumSquare": reduction, "ReduceL1": reduction, "ReduceL2": reduction,

		"BatchNormalization": batchNorm, "LayerNormalization": layerNorm, "InstanceNormalization": instanceNorm,
		"GroupNormalization": groupNorm, "LpNormalization": lpNorm, "LRN": responseNorm,

		"ai.onnx.ml.Scaler": scaler, "ai.onnx.ml.Normalizer": normalizer, "ai.onnx.ml.ZipMap": identity,
		"ai.onnx.ml.LinearClassifier": linearClassifier, "ai.onnx.ml.LinearRegressor": linearRegressor,
		"ai.onnx.ml.ArrayFeatureExtractor": featureExtractor,
	}
}

func operatorOf(domain, op string) operator {
	if !isStandard(domain) {
		op = domain + "." + op
	}
	switch {
	case operators[op] != nil:
		return operators[op]
	case activations[op] != nil:
		return activation
	case functions[op].apply != nil:
		return elementwise
	}
	tensor.Fail("kiln has no such operator")
	return nil
}
