package spec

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
	Pad           Kind = "pad"            // by Window's Before and After
	DepthToSpace  Kind = "depth_to_space" // spreads channels over blocks of Window's Kernel
	Scale         Kind = "scale"          // weight[c]*x + bias[c]
	PReLU         Kind = "prelu"          // x, or weight[c]*x below zero
	Identity      Kind = "identity"       // an activation written as a layer of its own

	ConvTranspose Kind = "conv_transpose" // Window's Before and After are cut from the result
	GroupNorm     Kind = "groupnorm"
	Upsample      Kind = "upsample"
	Resize        Kind = "resize"
	Div           Kind = "div"
	Max           Kind = "max"
	Min           Kind = "min"
	Compare       Kind = "compare"
	Where         Kind = "where"
	Broadcast     Kind = "broadcast" // to Shape
	Transpose     Kind = "transpose"
	Slice         Kind = "slice"
	Split         Kind = "split" // one of several equal slices
	Gather        Kind = "gather"
	OneHot        Kind = "one_hot"
	Reduce        Kind = "reduce"
	ArgMax        Kind = "argmax"
	MatMul        Kind = "matmul"
	Tensor        Kind = "tensor" // a weight that is its own result

	RMSNorm   Kind = "rmsnorm"
	Embedding Kind = "embedding"
	Positions Kind = "positions"
	Rotary    Kind = "rotary"
	Attention Kind = "attention" // of queries, keys and values
	First     Kind = "first"
	Last      Kind = "last"

	// Source is the kind of the layer that stands for an input. It is in no network's Layers.
	Source Kind = "input"
)

// Layer is one node of the network. Options that its kind lacks are zero.
type Layer struct {
	Kind       Kind
	Name       string
	Position   Position
	From       []*Layer // earlier layers, or those of inputs
	Inputs     []Shape  // the shape of each of From
	Shape      Shape    // of the result
	Ragged     bool     // the last axis of Shape is a maximum, and each sample has its own length
	Activation Activation
	Frozen     bool // training leaves its parameters and statistics alone
	Int8       bool // its weights are quantised: a weights file says so, never the spec

	SharesInput bool           // an int8 conv: later sums read its input as it rounds it
	RoundedBy   map[int]string // add: by the place in From, the name of a conv that so shares that value

	Bias         bool    // dense, conv, conv_transpose, scale, layernorm, attention, lstm, gru, rnn
	Window       Window  // conv, conv_transpose, maxpool, avgpool, pad, depth_to_space
	Groups       int     // conv, conv_transpose, groupnorm
	Connections  [][]int // conv: for each filter, the input channels it reads
	Ceil         bool    // maxpool, avgpool
	SkipPadding  bool    // avgpool: padded cells do not count in the divisor
	Eps          float64 // batchnorm, layernorm, groupnorm, rmsnorm
	Momentum     float64 // batchnorm
	Rate         float64 // dropout
	ChannelsLast bool    // flatten: in H, W, C order

	Axis       int        // concat, slice, split, gather, argmax; 0 is the channels
	Axes       []int      // transpose: the input's axis for each of the result's. reduce: those that go, in order
	Keep       bool       // reduce, argmax: the axes stay, with size 1
	Range      Range      // slice, split
	Indices    []int      // gather, unless a second input gives them
	Reduction  Reduction  // reduce
	Comparison Comparison // compare
	Border     Border     // pad
	Sampling   Sampling   // upsample, resize
	// OutputPadding is the cells that conv_transpose adds after each axis of its Window.
	OutputPadding [2]int

	Tokens      int     // embedding, and an input of tokens
	Rows, Start int     // positions: the vectors that there are, and the one of position 0
	Heads       int     // attention, rotary
	KVHeads     int     // attention: query head h reads head h / (Heads / KVHeads) of the keys and values
	Causal      bool    // attention: query i sees key j only if j <= i
	Reach       int     // attention: and only if they are at most so far apart; 0 for no limit
	Scale       float64 // attention: multiplies the scores
	Base        float64 // rotary: at position p, pair i turns by p * Base^(-2i / Rotated)
	Rotated     int     // rotary: how many of each head's first channels turn
	Interleaved bool    // rotary: pair i is channels 2i and 2i+1, not i and i + Rotated/2

	Recurrence Recurrence // lstm, gru, rnn
}

// Range is the positions from Start up to, but not including, Stop.
type Range struct{ Start, Stop, Step int }

// Count returns the number of positions.
func (r Range) Count() int { return max(0, (r.Stop-r.Start+r.Step-1)/r.Step) }

// Reduction is how reduce combines values.
type Reduction string

// The reductions.
const (
	ReduceSum  Reduction = "sum"
	ReduceMean Reduction = "mean"
	ReduceMax  Reduction = "max"
	ReduceMin  Reduction = "min"
)

// Comparison is what compare asks of its first input and its second.
type Comparison string

// The comparisons.
const (
	Equal          Comparison = "equal"
	NotEqual       Comparison = "not_equal"
	Less           Comparison = "less"
	LessOrEqual    Comparison = "less_or_equal"
	Greater        Comparison = "greater"
	GreaterOrEqual Comparison = "greater_or_equal"
)

// Border is what pad fills its cells with.
type Border string

// The borders.
const (
	Zeros   Border = "zeros"
	Edge    Border = "edge"    // the nearest cell
	Reflect Border = "reflect" // the mirror image, without the edge itself
	Wrap    Border = "wrap"    // the far side
)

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
	Axis        int // softmax, log_softmax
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
	Erf         = "erf"
	Floor       = "floor"
	Round       = "round" // ties go to the even number
)
