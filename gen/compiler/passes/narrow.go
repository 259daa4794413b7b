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

// offsetFor returns what must be added to inputs, where the multiplication takes only unsigned or only signed bytes.
func (f format) offsetFor(inputs plan.Range) float64 {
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
	convolution := n.convolution(n.result())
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

// result settles the offset, and returns the convolution's sum as a float32.
func (n *narrowing) result() *expr.Expr {
	if n.op.Integers == nil {
		return kernel.Result
	}
	sum := kernel.Result
	if n.offset = n.offsetFor(*n.op.Integers); n.offset != 0 {
		sum = sum.Combine(vec.AddInt, n.weightSums(-n.offset))
	}
	return sum.Apply(vec.ToFloat, 0)
}

// withResult returns a copy of an operation, with an expression in the place of its Result.
func withResult(op *plan.Op, result *expr.Expr) *plan.Op {
	op = op.Clone()
	op.Rewrite(expr.Substitute(func(kernel.ResultLeaf) *expr.Expr { return result }))
	return op
}

// convolution converts the operands, and returns the operation on them. Its float32 Result becomes result.
func (n *narrowing) convolution(result *expr.Expr) *plan.Op {
	op, core := withResult(n.op, result), n.op.Core.(kernel.Conv)
	core.Dot, core.Channels = n.dot, ceilDiv(core.Channels, n.perWord)
	if core.Within[0]%n.perWord == 0 {
		core.Within[0] /= n.perWord
	} else { // a word would span two groups, so their zeros are multiplied too
		core.Within = [2]int{}
	}
	if image := n.op.Inputs[0]; n.op.Integers != nil && n.offset == 0 {
		core.ZeroOutside = [2]int{image.Size[1], image.Size[2]}
	}
	op.Core, op.Inputs = core, []*plan.Tensor{n.input(), n.weights(2)}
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

func (n *narrowing) narrowLike(t *plan.Tensor) *plan.Tensor {
	return &plan.Tensor{Name: t.Name + " in " + n.name, Size: t.Size, Halo: t.Halo, Zero: uint32(uint8(int(n.offset))) * 0x01010101}
}

func (n *narrowing) input() *plan.Tensor {
	from := n.op.Inputs[0]
	to := n.narrowLike(from)
	if from.Layout == plan.NCHW {
		to.Layout, to.Size[3] = plan.NCHW, ceilDiv(from.Size[3], n.perWord)
		n.join(to.ColumnsLast(), 2, from.Size[3], planes(n.program, from), n.offset)
		return to
	}
	to.PerWord = n.perWord
	n.emit(to.Size, []plan.Write{{To: to, Value: n.dense(from.Expr(), n.offset)}}, nil)
	return to
}

// weights joins those that follow each other on an axis.
func (n *narrowing) weights(axis int) *plan.Tensor {
	from := n.op.Inputs[1]
	to := &plan.Tensor{Name: from.Name + " in " + n.name, Size: from.Size, Layout: plan.Panels}
	to.Size[axis] = ceilDiv(from.Size[axis], n.perWord)
	n.join(to, axis, from.Size[axis], from.Expr(), 0)
	return to
}

// planes returns a tensor of planes with its columns last. If it is only a copy
// of the samples, that is the expression that makes it, so that it need not be stored.
func planes(p *plan.Program, t *plan.Tensor) *expr.Expr {
	i := slices.IndexFunc(p.Ops, func(op *plan.Op) bool { return slices.Contains(op.Writes(), t) })
	if i < 0 || !p.Ops[i].Elementwise() {
		return t.ColumnsLast().Expr()
	}
	stores := p.Ops[i].Stores
	own := stores[slices.IndexFunc(stores, func(w plan.Write) bool { return w.To.Root() == t })]
	return expr.Substitute(func(operand *plan.Tensor) *expr.Expr {
		if operand.Root().Layout == plan.NCHW {
			return planes(p, operand.Root())
		}
		return nil
	})(own.Value)
}

// join makes a word of each run of x's values along an axis. The last may be short.
func (n *narrowing) join(to *plan.Tensor, axis, length int, x *expr.Expr, offset float64) {
	words := func(first, count, values int) {
		if count*values == 0 {
			return
		}
		size := to.Size
		size[axis] = count
		var members []*expr.Expr
		for i := range values {
			members = append(members, expr.Substitute(func(t *plan.Tensor) *expr.Expr {
				if t.Size[axis] == 1 {
					return nil
				}
				size, steps := t.Size, plan.Unit
				size[axis], steps[axis][axis] = count, n.perWord
				return t.Aliased(size, t.Layout, along(axis, first*n.perWord+i), steps).Expr()
			})(x))
		}
		n.emit(size, []plan.Write{{To: to.Aliased(size, to.Layout, along(axis, first), plan.Unit), Value: n.joined(members, offset)}}, nil)
	}
	full := length / n.perWord
	words(0, full, n.perWord)
	words(full, 1, length%n.perWord)
}

func along(axis, distance int) (position [4]int) {
	position[axis] = distance
	return position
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
