package amd64

import (
	"cmp"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"kiln/asm/vec"
)

// AX is scratch. BP and R14 belong to Go, and dynamic linking uses R15.
var (
	scratch          = reg.RAX
	spillBase        = reg.R13
	integerRegisters = []reg.GPPhysical{reg.RBX, reg.RCX, reg.RDX, reg.RSI, reg.RDI, reg.R8, reg.R9, reg.R10, reg.R11, reg.R12, spillBase}
)

// variable is a pointer or a loop counter.
type variable struct {
	begin, end int     // its span in the program
	weight     float64 // about how often it is used
	home       operand.Op
}

// placeIntegers gives registers to the busiest pointers and counters, and
// stack slots to the rest.
func (f *function) placeIntegers() {
	f.pointers, f.counters = make([]variable, len(f.stepping.All)), map[int]*variable{}
	var all []*variable
	for id := range f.pointers {
		f.pointers[id].end = len(f.program.Code)
		all = append(all, &f.pointers[id])
	}
	var open []int
	turns := []float64{1}
	for i := range f.program.Code {
		switch in := &f.program.Code[i]; {
		case in.Op == vec.Begin:
			count := 1.0
			if in.Loop.Kind == vec.Counted {
				count = float64(in.Loop.Count)
			}
			open, turns = append(open, i), append(turns, turns[len(turns)-1]*count)
		case in.Op == vec.End:
			begin, weight := open[len(open)-1], turns[len(turns)-1]
			open, turns = open[:len(open)-1], turns[:len(turns)-1]
			if in.Loop.Kind == vec.Counted {
				f.counters[begin] = &variable{begin: begin, end: i, weight: weight}
				all = append(all, f.counters[begin])
			}
			for _, id := range f.stepping.OfLoop[begin] {
				p := &f.pointers[id]
				p.begin, p.end, p.weight = begin, i, p.weight+weight
			}
		case in.Accesses():
			f.pointers[f.stepping.Base[i]].weight += turns[len(turns)-1]
		}
	}
	slices.SortStableFunc(all, func(a, b *variable) int { return cmp.Compare(b.weight, a.weight) })

	var homes []operand.Op
	for _, r := range integerRegisters {
		if r != spillBase || f.slots == 0 {
			homes = append(homes, r)
		}
	}
	tenants := make([][]*variable, len(homes))
	for _, v := range all {
		free := slices.IndexFunc(tenants, func(others []*variable) bool {
			return !slices.ContainsFunc(others, func(o *variable) bool { return o.begin <= v.end && v.begin <= o.end })
		})
		if free < 0 {
			free, homes, tenants = len(homes), append(homes, f.AllocLocal(8)), append(tenants, nil)
		}
		v.home, tenants[free] = homes[free], append(tenants[free], v)
	}
}

// address returns the memory operand of a load or store.
func (f *function) address(in *instr) operand.Mem {
	if in.slot > 0 {
		return operand.Mem{Base: spillBase, Disp: (in.slot - 1) * f.vectorBytes()}
	}
	id, displacement := f.stepping.Base[in.at], wordBytes*in.Address.Offset.Const
	if r, ok := f.pointers[id].home.(reg.Register); ok {
		return operand.Mem{Base: r, Disp: displacement}
	}
	if f.inScratch != id {
		f.MOVQ(f.pointers[id].home, scratch)
		f.inScratch = id
	}
	return operand.Mem{Base: scratch, Disp: displacement}
}
