package passes

import (
	"slices"

	"kiln/asm/expr"
	"kiln/asm/kernel"
	"kiln/asm/vec"
	"kiln/gen/compiler/plan"
)

// absorbPools has a direct convolution take the maxima of a 2x2 pool after it while its results are in registers.
func absorbPools(p *plan.Program) {
	if p.Mode != plan.Predict {
		return
	}
	readers := readersOf(p)
	for _, op := range p.Ops {
		conv, isConv := op.Core.(kernel.Conv)
		if !isConv || conv.Dot == vec.DotBF16 || conv.FastInner || conv.Groups > 1 || conv.Within[0] > 0 || op.Traits().Sliding == nil || len(op.Stores) != 1 {
			continue
		}
		w := op.Stores[0]
		if len(conv.Axes[1]) > 1 || conv.Axes[1][0].Step != 1 || len(readers[w.To]) != 1 || !keepsOrder(w.Value) {
			continue
		}
		pool := readers[w.To][0]
		if !halves(pool, w.To) {
			continue
		}
		both := pool.Clone()
		both.Core, both.Inputs, both.Operations = kernel.PooledConv{Conv: conv}, op.Inputs, op.Operations
		both.Layers, both.What = appendNew(slices.Clone(op.Layers), pool.Layers), appendNew(slices.Clone(op.What), pool.What)
		both.Rewrite(expr.Substitute(func(kernel.ResultLeaf) *expr.Expr { return w.Value }))
		if cycles(p.ISA, both, 1) < cycles(p.ISA, op, 1)+cycles(p.ISA, pool, 1) {
			*pool = *both // and nothing reads the convolution's own result
		}
	}
}

// halves reports whether an operation takes the maxima of all 2x2 blocks of an image.
func halves(op *plan.Op, image *plan.Tensor) bool {
	pool, isPool := op.Core.(kernel.Pool)
	return isPool && pool.Max && op.Inputs[0] == image && !slices.ContainsFunc(pool.Axes[:], func(a kernel.PoolAxis) bool {
		return a != kernel.PoolAxis{In: 2 * a.Out, Out: a.Out, Kernel: 2, Stride: 2, Dilation: 1}
	})
}

// keepsOrder reports whether x is the same rising function of the core's result at every position, so that it commutes with a maximum.
func keepsOrder(x *expr.Expr) bool {
	switch x.Op {
	case vec.Add, vec.AddInt, vec.Max, vec.Min:
		return fixed(x.Args[0]) && keepsOrder(x.Args[1]) || fixed(x.Args[1]) && keepsOrder(x.Args[0])
	case vec.Mul:
		return positive(x.Args[1]) && keepsOrder(x.Args[0])
	case vec.MulAdd:
		return positive(x.Args[1]) && fixed(x.Args[2]) && keepsOrder(x.Args[0])
	case vec.ToInt, vec.ToFloat:
		return keepsOrder(x.Args[0])
	}
	return x == kernel.Result
}

// fixed reports whether x is a leaf that is the same at every position of every sample.
func fixed(x *expr.Expr) bool {
	t, isTensor := x.Leaf.(*plan.Tensor)
	return x.Op == vec.Const || isTensor && !t.Sampled() && t.Size[1]*t.Size[2] == 1
}

func positive(x *expr.Expr) bool {
	t, isTensor := x.Leaf.(*plan.Tensor)
	return isTensor && t.Root().Positive && fixed(x)
}
