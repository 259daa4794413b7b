package passes

import (
	"slices"

	"kiln/asm/expr"
	"kiln/asm/kernel"
	"kiln/asm/vec"
	"kiln/gen/compiler/plan"
)

// absorbPools has a convolution take the maxima of a pool after it while its results are in registers.
func absorbPools(p *plan.Program) {
	if p.Mode != plan.Predict {
		return
	}
	readers := readersOf(p)
	for _, op := range p.Ops {
		if op.Traits().Sliding == nil || len(op.Stores) != 1 {
			continue
		}
		w := op.Stores[0]
		if len(readers[w.To]) != 1 || !keepsOrder(w.Value) {
			continue
		}
		pool := readers[w.To][0]
		block, isPool := poolBlock(pool, w.To)
		if !isPool {
			continue
		}
		both := pool.Clone()
		both.Core, both.Inputs, both.Operations = pooledCore(op.Core, block, pool.Space), op.Inputs, op.Operations
		both.Layers, both.What = appendNew(slices.Clone(op.Layers), pool.Layers), appendNew(slices.Clone(op.What), pool.What)
		both.Rewrite(expr.Substitute(func(kernel.ResultLeaf) *expr.Expr { return w.Value }))
		if both.Core != nil && cycles(p.ISA, both, 1) < cycles(p.ISA, op, 1)+cycles(p.ISA, pool, 1) {
			*pool = *both // and nothing reads the convolution's own result
		}
	}
}

// poolBlock returns the window of an operation that takes the maxima of an image's blocks.
func poolBlock(op *plan.Op, image *plan.Tensor) (block [2]int, ok bool) {
	pool, isPool := op.Core.(kernel.Pool)
	if !isPool || !pool.Max || op.Inputs[0] != image || !pool.Tiles() {
		return block, false
	}
	for axis, a := range pool.Axes {
		if block[axis] = a.Kernel; a.Before > 0 || a.Out*a.Kernel > a.In {
			return block, false
		}
	}
	return block, true
}

// pooledCore returns a convolution that makes a space of the maxima of its blocks, or nil if there is none.
func pooledCore(core kernel.Core, block [2]int, space plan.Size) kernel.Core {
	// Outputs past the last block need not be made.
	cropped := func(w *kernel.Window) bool {
		if w.Groups > 1 || w.Within[0] > 0 || len(w.Axes[1]) > 1 || w.Axes[1][0].Step != 1 || w.Axes[1][0].Repeat > 1 {
			return false
		}
		for axis := range w.Axes {
			a := w.Axes[axis][0]
			a.Count = space[1+axis] * block[axis]
			w.Axes[axis] = []kernel.Axis{a}
		}
		return true
	}
	switch core := core.(type) {
	case kernel.Conv:
		if block == [2]int{2, 2} && core.Dot != vec.DotBF16 && !core.FastInner && core.Skipping == (kernel.Skipping{}) && cropped(&core.Window) {
			return kernel.PooledConv{Conv: core}
		}
	case kernel.Winograd:
		if tile := core.Tiling.Outputs; tile[0]%block[0] == 0 && tile[1]%block[1] == 0 && cropped(&core.Window) {
			return kernel.PooledWinograd{Winograd: core, Block: block}
		}
	}
	return nil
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
	return x.Op == vec.Const && x.Value > 0 || isTensor && t.Root().Positive && fixed(x)
}
