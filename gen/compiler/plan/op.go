package plan

import (
	"slices"

	"kiln/asm/expr"
	"kiln/asm/kernel"
	"kiln/spec"
)

// Op computes something at every position of a space. A core, such as a
// convolution, gives kernel.Result; the writes say what becomes of it.
type Op struct {
	Layers    []*spec.Layer // those that it works for; empty for the input
	What      []string
	Direction Direction

	Space  Size
	Core   kernel.Core // without its views and epilogue; nil for an elementwise operation
	Host   *Host       // instead of a kernel
	Inputs []*Tensor   // of the core, in the order of its views, or of the host
	Stores []Write
	Sums   []Write // over all positions, for each channel

	Operations int    // for reports alone: of one sample, counting direct convolution
	Quadratic  bool   // those grow with the square of a ragged sample's length
	Integers   *Range // of a quantised convolution's input, which is to be rounded

	// BySample says that it runs on a few samples at a time, with its
	// neighbours. Otherwise it runs once, in parts.
	BySample bool
	Schedule kernel.Schedule
	Cycles   float64 // estimated: for one sample or position if it reads any, otherwise in all
	Fine     *Fine   // if set, a second kernel
}

// Fine is an operation's kernel for one sample on many cores. It gives the same bits as the first.
type Fine struct {
	Schedule kernel.Schedule
	Percent  int // as engine.Step has it
}

// Range is a range of whole numbers.
type Range struct{ Low, High int }

// Clone returns a copy that can be changed alone.
func (op *Op) Clone() *Op {
	c := *op
	c.Layers, c.What, c.Inputs = slices.Clone(op.Layers), slices.Clone(op.What), slices.Clone(op.Inputs)
	c.Stores, c.Sums = slices.Clone(op.Stores), slices.Clone(op.Sums)
	return &c
}

// Direction is the part of the work that an operation belongs to.
type Direction uint8

// The directions.
const (
	Forward Direction = iota
	Backward
	Update
)

// Write gives a tensor its values.
type Write struct {
	To    *Tensor
	Value *expr.Expr // nil if a host writes it
}

// Values returns the expressions of the writes.
func (op *Op) Values() []*expr.Expr {
	var values []*expr.Expr
	for _, w := range slices.Concat(op.Stores, op.Sums) {
		if w.Value != nil {
			values = append(values, w.Value)
		}
	}
	return values
}

// Rewrite replaces each expression of the writes.
func (op *Op) Rewrite(rewrite func(*expr.Expr) *expr.Expr) {
	for _, writes := range [][]Write{op.Stores, op.Sums} {
		for i, w := range writes {
			if w.Value != nil {
				writes[i].Value = rewrite(w.Value)
			}
		}
	}
}

// Operands returns the tensors that the writes read.
func (op *Op) Operands() []*Tensor { return expr.Leaves[*Tensor](op.Values()...) }

// Reads returns the roots of the tensors that the operation reads.
func (op *Op) Reads() []*Tensor { return roots(slices.Concat(op.Inputs, op.Operands())) }

// Writes returns the roots of the tensors that the operation writes.
func (op *Op) Writes() []*Tensor {
	var tensors []*Tensor
	for _, w := range slices.Concat(op.Stores, op.Sums) {
		tensors = append(tensors, w.To)
	}
	return roots(tensors)
}

// Tensors returns the roots of those that it reads, and then of those that it writes.
func (op *Op) Tensors() []*Tensor { return slices.Concat(op.Reads(), op.Writes()) }

func roots(tensors []*Tensor) []*Tensor {
	var unique []*Tensor
	seen := map[*Tensor]bool{}
	for _, t := range tensors {
		if root := t.Root(); !seen[root] {
			unique, seen[root] = append(unique, root), true
		}
	}
	return unique
}

// Elementwise reports whether the operation is its writes alone.
func (op *Op) Elementwise() bool { return op.Core == nil && op.Host == nil }

// CrossesChannels reports whether a value depends on other channels of its position.
func (op *Op) CrossesChannels() bool {
	return slices.ContainsFunc(expr.Nodes(op.Values()...), func(x *expr.Expr) bool { return x.Across })
}

// Sampled reports whether the operation works on samples.
func (op *Op) Sampled() bool {
	return op.Space[0] <= Samples || slices.ContainsFunc(op.Inputs, (*Tensor).Sampled)
}

// SumsSamples reports whether the operation's core makes one result of all its samples, as a weight gradient does.
func (op *Op) SumsSamples() bool { return op.Space[0] > Samples && op.Sampled() }

// Ragged reports whether the operation runs through positions, not samples.
func (op *Op) Ragged() bool {
	return op.Space[0] == Positions || slices.ContainsFunc(op.Inputs, (*Tensor).Ragged)
}
