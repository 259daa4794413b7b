package passes

import (
	"math"
	"slices"

	"kiln/asm/expr"
	"kiln/asm/kernel"
	"kiln/asm/target"
	"kiln/asm/vec"
	"kiln/gen/compiler/plan"
)

// format is a way of holding several numbers in a word, with the operation that multiplies such words.
type format struct {
	name    string
	perWord int
	dot     vec.Op
}

var bfloat16 = format{"bf16", 2, vec.DotBF16}

// integerFormat is the densest in which an instruction set multiplies 8-bit
// numbers exactly. AVX2's own instruction for bytes would saturate.
func integerFormat(set target.Set) format {
	switch {
	case set.VNNI:
		return format{"int8", 4, vec.DotBytes}
	case set.SDOT:
		return format{"int8", 4, vec.DotSignedBytes}
	}
	return shortsFormat(set)
}

// shortsFormat holds 8-bit numbers in 16 bits.
func shortsFormat(set target.Set) format {
	if set.VNNI {
		return format{"int8", 2, vec.DotAddShorts}
	}
	return format{"int8", 2, vec.DotShorts}
}

// offset returns what must be added to inputs, where the multiplication takes only unsigned or only signed bytes.
func (f format) offset(inputs plan.Range) float64 {
	switch {
	case f.dot == vec.DotBytes && inputs.Low < 0:
		return 128
	case f.dot == vec.DotSignedBytes && inputs.High > 127:
		return -128
	}
	return 0
}

// rounded returns the integer nearest to x, with any offset added to its low byte, where 128 and -128
// are the same. Adding it first would round twice, and so differ from the sets that need no offset.
func rounded(x *expr.Expr, offset float64) *expr.Expr {
	x = x.Apply(vec.ToInt, 0)
	if offset == 0 {
		return x
	}
	return x.Combine(vec.AddInt, integer(uint32(math.Abs(offset))))
}

// integer returns a constant with the given bits, which must not be those of a NaN.
func integer(bits uint32) *expr.Expr { return expr.Const(float64(math.Float32frombits(bits))) }

// dense converts x and packs its lanes into the start of a vector.
func (f format) dense(x *expr.Expr, offset float64) *expr.Expr {
	if f == bfloat16 {
		return x.Apply(vec.ToBF16, 0)
	}
	return rounded(x, offset).Apply(vec.Narrow, 32/f.perWord)
}

// joined converts up to perWord values and makes one word of them in each lane.
func (f format) joined(values []*expr.Expr, offset float64) (word *expr.Expr) {
	bits := 32 / f.perWord
	for i, x := range values {
		if f == bfloat16 {
			x = x.Apply(vec.ToBF16, 0).Apply(vec.Widen, 16)
		} else {
			x = rounded(x, offset)
		}
		x = x.Apply(vec.ShiftLeft, 32-bits).Apply(vec.ShiftRight, 32-bits*(i+1))
		if word != nil {
			x = x.Combine(vec.Or, word)
		}
		word = x
	}
	return word
}

// narrowed returns the operations that do a convolution in a format: those
// that convert its operands, which later fuse or hoist, and then the convolution.
func narrowed(p *plan.Program, op *plan.Op, f format) []*plan.Op {
	n := narrowing{program: p, op: op, format: f}
	result := kernel.Result
	if op.Integers != nil {
		n.offset = f.offset(*op.Integers)
		if n.offset != 0 {
			result = result.Combine(vec.AddInt, n.weightSums(-n.offset))
		}
		result = result.Apply(vec.ToFloat, 0)
	}
	convolution := n.convolution(result)
	return append(n.ops, convolution)
}

type narrowing struct {
	format
	program *plan.Program
	op      *plan.Op
	offset  float64 // added to every input
	ops     []*plan.Op
}

func (n *narrowing) emit(space plan.Size, stores, sums []plan.Write) {
	n.ops = append(n.ops, &plan.Op{Layers: n.op.Layers[:1], What: []string{"to " + n.name}, Direction: n.op.Direction, Space: space, Stores: stores, Sums: sums})
}

// convolution converts the operands, and returns the operation on them. Its float32 Result becomes result.
func (n *narrowing) convolution(result *expr.Expr) *plan.Op {
	op, core := n.op.Clone(), n.op.Core.(kernel.Conv)
	core.Dot, core.Channels, core.Within = n.dot, ceilDiv(core.Channels, n.perWord), [2]int{}
	op.Rewrite(expr.Substitute(func(kernel.ResultLeaf) *expr.Expr { return result }))
	op.Core, op.Inputs = core, []*plan.Tensor{n.input(), n.weights()}
	return op
}

// weightSums returns the sum of each filter's weights times a power of two, as an integer.
func (n *narrowing) weightSums(factor float64) *expr.Expr {
	weights := n.op.Inputs[1]
	size := plan.Size{1, 1, 1, weights.Size[3]}
	sum, correction := &plan.Tensor{Name: weights.Name + " sum", Size: size, Sum: true}, &plan.Tensor{Name: weights.Name + " correction", Size: size}
	n.emit(weights.Size, nil, []plan.Write{{To: sum, Value: weights.Expr()}})
	n.emit(size, []plan.Write{{To: correction, Value: sum.Expr().Times(factor).Apply(vec.ToInt, 0)}}, nil)
	return correction.Expr()
}

func (n *narrowing) input() *plan.Tensor {
	from := n.op.Inputs[0]
	to := &plan.Tensor{Name: from.Name + " in " + n.name, Size: from.Size, Halo: from.Halo, Zero: uint32(uint8(int(n.offset))) * 0x01010101}
	if from.Layout == plan.NCHW {
		to.Layout, to.Size[3] = plan.NCHW, ceilDiv(from.Size[3], n.perWord)
		n.join(to.ColumnsLast(), from.Size[3], planes(n.program, from), n.offset)
		return to
	}
	to.PerWord = n.perWord
	n.emit(to.Size, []plan.Write{{To: to, Value: n.dense(from.Expr(), n.offset)}}, nil)
	return to
}

func (n *narrowing) weights() *plan.Tensor {
	from := n.op.Inputs[1]
	to := &plan.Tensor{Name: from.Name + " in " + n.name, Size: from.Size, Layout: plan.Panels}
	to.Size[2] = ceilDiv(from.Size[2], n.perWord)
	n.join(to, from.Size[2], from.Expr(), 0)
	return to
}

// planes returns a tensor of planes with its columns last. If it is only a copy
// of the samples, that is the expression that makes it, so that it need not be stored.
func planes(p *plan.Program, t *plan.Tensor) *expr.Expr {
	i := slices.IndexFunc(p.Ops, func(op *plan.Op) bool { return slices.Contains(op.Writes(), t) })
	if i < 0 || !p.Ops[i].Elementwise() {
		return t.ColumnsLast().Expr()
	}
	return expr.Substitute(func(operand *plan.Tensor) *expr.Expr {
		if operand.Root().Layout == plan.NCHW {
			return planes(p, operand.Root())
		}
		return nil
	})(p.Ops[i].Stores[0].Value)
}

// join makes a word of each run of x's values along the third axis. The last may be short.
func (n *narrowing) join(to *plan.Tensor, length int, x *expr.Expr, offset float64) {
	words := func(first, count, values int) {
		if count*values == 0 {
			return
		}
		size := to.Size
		size[2] = count
		var members []*expr.Expr
		for i := range values {
			members = append(members, expr.Substitute(func(t *plan.Tensor) *expr.Expr {
				if t.Size[2] == 1 {
					return nil
				}
				size, steps := t.Size, plan.Unit
				size[2], steps[2][2] = count, n.perWord
				return t.Aliased(size, t.Layout, [4]int{2: first*n.perWord + i}, steps).Expr()
			})(x))
		}
		n.emit(size, []plan.Write{{To: to.Aliased(size, to.Layout, [4]int{2: first}, plan.Unit), Value: n.joined(members, offset)}}, nil)
	}
	full := length / n.perWord
	words(0, full, n.perWord)
	words(full, 1, length%n.perWord)
}

// bfloat16Form returns the convolution in bfloat16, or nil if it has no such form.
func bfloat16Form(p *plan.Program, op *plan.Op) []*plan.Op {
	core, ok := op.Core.(kernel.Conv)
	if !ok || !p.ISA.BF16 || core.Depthwise || core.Groups > 1 {
		return nil
	}
	// A spare lane may hold a NaN, which a weight of zero would not cancel.
	if core.Channels%2 == 1 && op.Inputs[0].Layout != plan.NCHW {
		return nil
	}
	return narrowed(p, op, bfloat16)
}
