package graph

import (
	"kiln/asm/expr"
	"kiln/runtime/engine"
	"kiln/spec"
)

// Op is a primitive. Each has a rule in package lower, and one in package autodiff if a gradient passes it.
type Op interface{ primitive() }

type op struct{}

func (op) primitive() {}

// crossing marks a primitive that works along sequences, so that it may mix ragged values with others.
type crossing struct{ op }

func (crossing) alongSequences() {}

// Where values come from.
type (
	// Input is the values of one of the network's inputs.
	Input struct {
		op
		Offset int // in a sample's record
	}
	// Parameter is a tensor of the weights file. Its value may have another shape of the same size.
	Parameter struct {
		op
		spec.Parameter
		Filters *Convolution // if it is the weights of one
		Table   bool         // its value is the tensor transposed: a column for each of the file's rows
	}
	// Constant is a vector that is known when compiling. Without Values it is 0, 1, 2 and so on.
	Constant struct {
		op
		Values []float32
	}
	// Waves is a constant table with a column for each position.
	Waves struct {
		op
		engine.Waves
	}
	// Samples is the number of samples in the batch.
	Samples struct{ op }
	// Mask is dropout's random factors.
	Mask struct {
		op
		Rate float64
	}
	// Loss turns the outputs, as one record, into the loss's gradient by them.
	Loss struct{ op }
)

// Elementwise work.
type (
	// Map computes a formula for each result. The formulas' leaves are values.
	Map struct {
		op
		Formulas []*expr.Expr
	}
	// Apply is a Map of one formula that gradients pass through.
	Apply struct {
		Map
		Pullback Pullback // nil if training through it is an error
		Costly   bool     // its gradient is worth storing, not repeating in each reader
	}
	// Normalise is (x - mean) * factor, for an input.
	Normalise struct{ Apply }
	// BatchNorm is x*Scale + Shift, where both may follow from the batch. It reads x, the weight and the bias.
	BatchNorm struct {
		Map
		Mean, Inverse, Scale *expr.Expr // Inverse is 1 over the deviation
		Share                *expr.Expr // of each value in the statistics; nil if they are the running ones
	}
	// Assign replaces its first input, a parameter, with a formula.
	Assign struct {
		op
		Formula *expr.Expr
	}
)

// Pullback turns the gradient of a result y into that of each argument, at y's shape. One that has none is nil.
type Pullback func(y, delta *expr.Expr) []*expr.Expr

// Sums over the batch. Only one node may read each.
type (
	// SumChannels sums a formula over the samples and all positions of a shape.
	SumChannels struct {
		op
		Formula *expr.Expr
		Over    spec.Shape
	}
	// SumSamples sums its input over the samples.
	SumSamples struct{ op }
)

// Moments gives each channel's mean and variance over the batch. It reads the values, a guess at their
// mean, and the averages of their distance from that and of its square. Eps is a variance too small to matter.
type Moments struct {
	op
	Eps float64
}

// Movement.
type (
	// Reshape keeps the values and their order.
	Reshape struct{ op }
	// Transpose reorders the axes.
	Transpose struct {
		op
		Axes []int // the input's axis for each of the result's
	}
	// Broadcast repeats along axes of size 1, and new last ones.
	Broadcast struct{ op }
	// Repeat gives every sample the same values.
	Repeat struct{ op }
	// Slice keeps a box.
	Slice struct {
		op
		Box Box
	}
	// Place puts each input in a box of its own. What they leave is zero.
	Place struct {
		op
		Boxes []Box
	}
	// Gather picks columns of an image, by the indices in a second, flat input.
	// A negative one counts from the end, and one out of range gives NaN.
	Gather struct{ op }
	// LookUp picks columns of a parameter, likewise. An index out of range gives NaN.
	LookUp struct {
		op
		OneHot bool // it is the product with one-hot vectors, so such an index gives zeros
	}
	// LookUpGradient reads a gradient and the indices, and sums over the batch.
	LookUpGradient struct{ op }
	// Scatter is Gather's transpose: it adds each column to the one that its index names.
	Scatter struct{ op }
)

// Box has a range for each axis.
type Box []spec.Range

// Convolution is the geometry that a convolution shares with its two gradients.
type Convolution struct {
	In, Out     spec.Shape
	Window      spec.Window
	Groups      int
	Connections [][]int
	// ChannelsLast is the order of a filter's weights, for a dense layer that reads a flattened image.
	ChannelsLast bool
}

// Pooling is the geometry that a pool shares with its gradient.
type Pooling struct {
	In, Out     spec.Shape
	Window      spec.Window
	By          spec.Reduction // sum, mean or max
	SkipPadding bool
}

// Windows and products.
type (
	// Conv reads an image and weights.
	Conv struct {
		op
		*Convolution
	}
	// QuantisedConv reads an image, whole weights, their scales and the image's. If it reads
	// a shortcut's scale too, its second result is the rounded image times that.
	QuantisedConv struct {
		op
		*Convolution
		Low, High int // of the image's steps
		// EachPosition gives each position the step that just reaches its largest value, once each channel is divided by its own scale.
		EachPosition bool
	}
	// ConvTranspose goes from Out to In with the same weights. It is also the gradient of Conv's image.
	ConvTranspose struct {
		op
		*Convolution
	}
	// ConvWeightGradient reads an image of each shape, In and Out, and sums over the batch.
	ConvWeightGradient struct {
		op
		*Convolution
	}
	// Pool combines each window of an image.
	Pool struct {
		op
		Pooling
	}
	// PoolGradient reads the gradient of a pool's result and, for a maximum, its input and its result.
	PoolGradient struct {
		op
		Pooling
	}
	// MatMul multiplies [G, M, K] by [G, K, N].
	MatMul struct{ op }
	// Resample makes each row and each column of an image a fixed weighted sum of the input's.
	Resample struct {
		op
		Axes [2]Matrix
	}
)

// Along ragged sequences.
type (
	// Pack keeps each sample's real positions, of a value that has the maximum length.
	Pack struct{ crossing }
	// Unpack is its transpose, which pads.
	Unpack struct{ crossing }
	// ReducePositions combines each sample's positions into one.
	ReducePositions struct {
		crossing
		By engine.Reduction
	}
	// SpreadPositions is its transpose; that of a sum repeats a value at each position.
	// That of a maximum also reads the reduction's input and its result.
	SpreadPositions struct {
		crossing
		By engine.Reduction
	}
	// Neighbours gives each position the window round it, as columns. Past a sample's ends they are zeros.
	Neighbours struct {
		op
		Window spec.Axis
	}
	// NeighboursGradient is its transpose.
	NeighboursGradient struct {
		op
		Window spec.Axis
	}
)

// Attending is what attention shares with its gradient.
type Attending struct {
	Heads, KVHeads int
	Causal         bool
	Reach          int // the greatest distance at which a query sees a key; 0 for any
	Scale          float64
	BiasOrigin     int // the bias's channel for a key at its query's own position
}

// Attention.
type (
	// Attention reads queries, keys, values and perhaps a bias, of [distances, heads].
	Attention struct {
		crossing
		Attending
	}
	// AttentionGradient reads the result's gradient and then the same, and gives the gradient of each.
	AttentionGradient struct {
		crossing
		Attending
	}
)
