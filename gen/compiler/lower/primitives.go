package lower

import (
	"fmt"

	"kiln/asm/expr"
	"kiln/gen/compiler/graph"
	"kiln/gen/compiler/plan"
	"kiln/runtime/engine"
)

// node lowers one primitive.
func (l *lowerer) node(n *graph.Node) {
	in := make([]*value, len(n.In))
	for i, v := range n.In {
		in[i] = l.values[v]
	}
	switch op := n.Op.(type) {
	case graph.Map:
		l.define(n, l.elementwise(n, op)...)
	case graph.Apply:
		l.define(n, l.elementwise(n, op.Map)...)
	case graph.BatchNorm:
		l.define(n, l.elementwise(n, op.Map)...)
	case graph.Scan:
		l.define(n, l.scan(n, op)...)
	case graph.QuantisedConv:
		l.define(n, l.quantised(n.What, op, in)...)
	case graph.Moments:
		l.define(n, l.moments(in, op.Eps)...)
	case graph.AttentionGradient:
		l.define(n, l.attentionGradient(n, op.Attending, in[0], in[1:])...)
	case graph.Assign:
		l.store(n.What, l.nhwc(in[0]), l.operands(in[0].shape)(op.Formula))
	default:
		l.define(n, l.primitive(n, in))
	}
}

// primitive lowers one that has a single result.
func (l *lowerer) primitive(n *graph.Node, in []*value) *value {
	shape := n.Out[0].Shape
	switch op := n.Op.(type) {
	case graph.Input:
		return l.input(shape, op.Offset)
	case graph.Normalise:
		return l.normalised(n, op)
	case graph.Parameter:
		return l.parameter(n.Out[0], op)
	case graph.Constant:
		return l.held(shape, l.constant(n.What, shape[0], op.Values))
	case graph.Waves:
		return l.waves(n.What, n.Out[0].Type, op.Waves)
	case graph.Samples:
		return &value{shape: shape, formula: func() *expr.Expr { return l.setting(engine.SettingSamples) }}
	case graph.Mask:
		return l.mask(shape, op.Rate)
	case graph.Loss:
		return l.loss(in[0])
	case graph.SumChannels:
		return l.held(shape, l.sum(n.What, l.sizeOf(op.Over), l.operands(op.Over)(op.Formula)))
	case graph.SumSamples:
		return l.sumSamples(n.What, in[0])
	case graph.Reshape:
		return l.reshaped(in[0], shape)
	case graph.Transpose:
		return l.transposed(in[0], op.Axes...)
	case graph.Broadcast:
		return l.broadcast(in[0], shape)
	case graph.Repeat:
		return l.held(shape, repeated(l.nhwc(in[0]), l.rows))
	case graph.Slice:
		return l.sliced(in[0], op.Box, shape)
	case graph.Place:
		return l.placed(in, op.Boxes, shape)
	case graph.Gather:
		return l.indexed(n.What, "Gather", shape, l.vectors(in[0]), in[1])
	case graph.LookUp:
		return l.indexed(n.What, "LookUp", shape, l.nhwc(in[0]), in[1], op.OneHot)
	case graph.LookUpGradient:
		return l.lookUpGradient(shape, in[0], in[1])
	case graph.Pack:
		return l.alongSequences(n, "Pack", []*plan.Tensor{l.scalars(in[0])})
	case graph.Unpack:
		return l.unpack(in[0], shape)
	case graph.ReducePositions:
		return l.reducePositions(n, op.By, in[0])
	case graph.SpreadPositions:
		return l.spreadPositions(n, op.By, in)
	case graph.Neighbours:
		return l.alongSequences(n, "Neighbours", []*plan.Tensor{l.vectors(in[0])}, op.Window.Before, op.Window.Dilation)
	case graph.NeighboursGradient:
		return l.alongSequences(n, "NeighboursGradient", []*plan.Tensor{l.vectors(in[0])}, op.Window.Before, op.Window.Dilation)
	case graph.Attention:
		return l.attention(n, op.Attending, in)
	case graph.Scatter:
		return l.indexed(n.What, "Scatter", shape, l.vectors(in[0]), in[1])
	case graph.Conv:
		return l.conv(n.What, l.convolutions[op.Convolution], in[0])
	case graph.ConvTranspose:
		return l.convTranspose(n.What, l.convolutions[op.Convolution], in[0])
	case graph.ConvWeightGradient:
		return l.weightGradient(l.convolutions[op.Convolution], in[0], in[1])
	case graph.Pool:
		return l.pool(n.What, op.Pooling, in[0])
	case graph.PoolGradient:
		return l.poolGradient(n.What, op.Pooling, in)
	case graph.MatMul:
		return l.matMul(in[0], in[1])
	case graph.Resample:
		return l.resample(n.What, op.Axes, in[0], shape)
	}
	panic(fmt.Sprintf("no lowering of a %T", n.Op))
}
