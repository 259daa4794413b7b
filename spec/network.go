// Package spec turns YAML into a checked network: every default filled in,
// every shape known, and every error placed at file:line:column.
package spec

// Network is a checked spec. Blocks are already expanded.
type Network struct {
	Name    string
	Input   Input
	Classes []string
	Layers  []*Layer // in order of execution; the last is the output
	Loss    Loss     // empty if the network only predicts
	Train   *Train   // nil if the network only predicts
	Data    Data
}

// Output returns the last layer.
func (n *Network) Output() *Layer { return n.Layers[len(n.Layers)-1] }

// Input describes one sample as callers pass it.
type Input struct {
	Shape        Shape
	Mean, Std    []float64 // both nil, or both one per channel
	ChannelsLast bool
}

// Shape is [C, H, W], [C, L] or [N], without the batch.
type Shape []int

// Size returns the number of values.
func (s Shape) Size() int {
	size := 1
	for _, n := range s {
		size *= n
	}
	return size
}

// CHW views any shape as an image: [C, L] has one row and [N] one pixel.
func (s Shape) CHW() (channels, height, width int) {
	switch len(s) {
	case 1:
		return s[0], 1, 1
	case 2:
		return s[0], 1, s[1]
	}
	return s[0], s[1], s[2]
}

// Position is a place in a spec file.
type Position struct {
	File         string
	Line, Column int
}

// Kind names what a layer does.
type Kind string

// The kinds of layer.
const (
	Dense         Kind = "dense"
	Conv          Kind = "conv"
	MaxPool       Kind = "maxpool"
	AvgPool       Kind = "avgpool"
	GlobalAvgPool Kind = "global_avgpool"
	GlobalMaxPool Kind = "global_maxpool"
	BatchNorm     Kind = "batchnorm"
	LayerNorm     Kind = "layernorm"
	Dropout       Kind = "dropout"
	Add           Kind = "add"
	Sub           Kind = "sub"
	Mul           Kind = "mul"
	Concat        Kind = "concat"
	Flatten       Kind = "flatten"
	Reshape       Kind = "reshape"        // to Shape, in C, H, W order
	Pad           Kind = "pad"            // with zeros, by Window's Before and After
	DepthToSpace  Kind = "depth_to_space" // spreads channels over blocks of Window's Kernel
	Scale         Kind = "scale"          // weight[c]*x + bias[c]
	PReLU         Kind = "prelu"          // x, or weight[c]*x below zero
	Identity      Kind = "identity"       // an activation written as a layer of its own
)

// Layer is one node of the network. Options that its kind lacks are zero.
type Layer struct {
	Kind       Kind
	Name       string
	Position   Position
	From       []*Layer // a nil entry is the network's input
	Inputs     []Shape  // the shape of each of From
	Shape      Shape    // of the result
	Activation Activation
	Frozen     bool // training leaves its parameters and statistics alone
	Int8       bool // its weights are quantised: a weights file says so, never the spec

	Bias         bool    // dense, conv, scale
	Window       Window  // conv, maxpool, avgpool, pad, depth_to_space
	Groups       int     // conv
	Connections  [][]int // conv: for each filter, the input channels it reads
	Ceil         bool    // maxpool, avgpool
	SkipPadding  bool    // avgpool: padded cells do not count in the divisor
	Eps          float64 // batchnorm, layernorm
	Momentum     float64 // batchnorm
	Rate         float64 // dropout
	ChannelsLast bool    // flatten: in H, W, C order
}

// Window holds the vertical axis, then the horizontal one. The vertical axis
// of a 1-D layer has kernel, stride and dilation 1 and no padding.
type Window [2]Axis

// Axis is how a window slides along one axis.
type Axis struct {
	Kernel, Stride, Dilation int
	Before, After            int // padding
}

// Activation is a function applied to a layer's result. The zero value is none.
type Activation struct {
	Name        string
	Alpha, Beta float64
}

// The activations. Those that use Alpha or Beta say how.
const (
	ReLU        = "relu"
	ReLU6       = "relu6"
	LeakyReLU   = "leaky_relu" // Alpha*x below zero
	Sigmoid     = "sigmoid"
	Tanh        = "tanh"
	GELU        = "gelu"
	GELUTanh    = "gelu_tanh"
	SiLU        = "silu"
	HardSwish   = "hardswish"
	HardSigmoid = "hardsigmoid" // Alpha*x + Beta, held to [0, 1]
	Softmax     = "softmax"
	LogSoftmax  = "log_softmax"
	Step        = "step"
	ELU         = "elu"  // Alpha*(exp(x)-1) below zero
	SELU        = "selu" // Beta times ELU with Alpha
	Softplus    = "softplus"
	Softsign    = "softsign"
	Mish        = "mish"
	Clip        = "clip"   // held to [Alpha, Beta], which may be infinite
	Linear      = "linear" // Alpha*x + Beta
	Abs         = "abs"
	Exp         = "exp"
	Log         = "log"
	Sqrt        = "sqrt"
	Reciprocal  = "reciprocal"
)

// Loss names what training minimises.
type Loss string

// The losses.
const (
	CrossEntropy       Loss = "cross_entropy"
	BinaryCrossEntropy Loss = "binary_cross_entropy"
	MSE                Loss = "mse"
	SquaredError       Loss = "squared_error"
)

// LossAbsorbsActivation reports whether the loss takes the last layer's values
// from before its activation, because it applies that activation itself.
func (n *Network) LossAbsorbsActivation() bool {
	last := n.Output().Activation.Name
	return n.Loss == CrossEntropy && (last == Softmax || last == LogSoftmax) ||
		n.Loss == BinaryCrossEntropy && last == Sigmoid
}

// Optimizer names a rule for updating weights.
type Optimizer string

// The optimisers.
const (
	SGD     Optimizer = "sgd"
	Adagrad Optimizer = "adagrad"
	RMSprop Optimizer = "rmsprop"
	Adam    Optimizer = "adam"
	AdamW   Optimizer = "adamw"
)

// Train holds the training settings, with PyTorch's defaults filled in.
type Train struct {
	Optimizer   Optimizer
	Rates       []float64 // one per epoch, the last repeating
	Momentum    float64
	Nesterov    bool
	WeightDecay float64
	Eps         float64
	Clip        float64 // the largest norm of all gradients together; 0 for no limit

	Cosine         bool
	Warmup         float64 // epochs over which the rate rises from zero
	Batch, Epochs  int
	Shuffle        bool
	Seed           uint64
	Validation     float64 // the share of samples held out
	Patience       int     // epochs without a better loss before stopping; 0 for never
	TargetLoss     float64 // stop at or below this loss; 0 for never
	LabelSmoothing float64
	ClassWeights   []float64 // nil, or one per class
	BalanceClasses bool      // weigh classes by the inverse of their frequency
	Init           Init
}

// Init is how fresh weights are drawn.
type Init struct {
	Name string  // auto, he, xavier, lecun, uniform or normal
	Std  float64 // normal
}

// Parameter is one tensor of a weights file, in PyTorch's name and layout.
type Parameter struct {
	Name      string // <layer>.<role>
	Role      Role
	Shape     Shape
	Trainable bool // false for running statistics and frozen layers
}

// Role is the last part of a parameter's name.
type Role string

// The roles.
const (
	Weight      Role = "weight"
	Bias        Role = "bias"
	RunningMean Role = "running_mean"
	RunningVar  Role = "running_var"
)
