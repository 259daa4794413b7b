package passes

import (
	"kiln/asm/expr"
	"kiln/asm/kernel"
	"kiln/asm/vec"
	"kiln/gen/compiler/plan"
)

// narrowPools quantises before a max pool in place of after it, which gives the same numbers from a quarter of the memory.
func narrowPools(p *plan.Program) {
	readers, makers := readersOf(p), map[*plan.Tensor]*plan.Op{}
	for _, op := range p.Ops {
		if pool, isPool := op.Core.(kernel.Pool); isPool && pool.Max && onlyQuantises(op) {
			if image := op.Inputs[0]; makers[image] != nil && len(readers[image]) == 1 {
				narrowPool(p, makers[image], op)
			}
		}
		for _, w := range op.Stores {
			makers[w.To] = op
		}
	}
}

func onlyQuantises(op *plan.Op) bool {
	return len(op.Stores) == 1 && op.Stores[0].Value.Op == vec.Narrow && keepsOrder(op.Stores[0].Value.Args[0])
}

func narrowPool(p *plan.Program, maker, pool *plan.Op) {
	image, w := pool.Inputs[0], pool.Stores[0]
	narrow := &plan.Tensor{Name: image.Name + " in int8", Size: image.Size, PerWord: w.To.PerWord}
	value := expr.Substitute(func(kernel.ResultLeaf) *expr.Expr { return image.Expr() })(w.Value)
	if !merge(maker, &plan.Op{What: []string{"quantise"}, Space: image.Size, Stores: []plan.Write{{To: narrow, Value: value}}}) {
		return
	}
	larger := vec.MaxBytes
	if narrow.PerWord == 2 {
		larger = vec.MaxShorts
	} else if p.ISA.SDOT {
		larger = vec.MaxSignedBytes
	}
	pool.Core, pool.Inputs[0], pool.Stores[0].Value = kernel.NarrowPool{Pool: pool.Core.(kernel.Pool), Larger: larger}, narrow, kernel.Result
	pool.What = pool.What[:1]
}
