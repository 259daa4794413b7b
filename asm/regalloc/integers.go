package regalloc

import (
	"cmp"
	"math"
	"slices"

	"kiln/asm/vec"
)

// Homes says where a kernel keeps its integers. An H is a register or a stack slot.
type Homes[H any] struct {
	Pointers []H
	Counters map[int]H // by the position of the loop
}

// variable is a pointer or a loop counter.
type variable struct {
	begin, end int     // its span in the program
	weight     float64 // about how often it is used
	home       int
}

func (v *variable) overlaps(other *variable) bool {
	return other.begin <= v.end && v.begin <= other.end
}

// Integers gives registers to the busiest pointers and counters, and stack slots to the rest.
func Integers[H any](p *vec.Program, stepping vec.Pointers, registers []H, newSlot func() H) Homes[H] {
	pointers, counters := variables(p, stepping)
	all := slices.Concat(pointers, counters)
	slices.SortStableFunc(all, func(a, b *variable) int { return cmp.Compare(b.weight, a.weight) })

	places, tenants := slices.Clone(registers), make([][]*variable, len(registers))
	for _, v := range all {
		v.home = slices.IndexFunc(tenants, func(others []*variable) bool { return !slices.ContainsFunc(others, v.overlaps) })
		if v.home < 0 {
			v.home, places, tenants = len(places), append(places, newSlot()), append(tenants, nil)
		}
		tenants[v.home] = append(tenants[v.home], v)
	}
	homes := Homes[H]{Counters: map[int]H{}}
	for _, v := range pointers {
		homes.Pointers = append(homes.Pointers, places[v.home])
	}
	for _, v := range counters {
		homes.Counters[v.begin] = places[v.home]
	}
	return homes
}

func variables(p *vec.Program, stepping vec.Pointers) (pointers, counters []*variable) {
	for range stepping.All {
		pointers = append(pointers, &variable{end: len(p.Code)})
	}
	var open []int
	turns := []float64{1}
	for i := range p.Code {
		in := &p.Code[i]
		if in.Accesses() {
			pointers[stepping.Base[i]].weight += turns[len(turns)-1]
		}
		switch in.Op {
		case vec.Begin:
			count := 1.0
			if in.Loop.Kind == vec.Counted || in.Loop.Kind == vec.Flagged {
				count = float64(in.Loop.Count)
			}
			open, turns = append(open, i), append(turns, turns[len(turns)-1]*count)
		case vec.End:
			begin, weight := open[len(open)-1], turns[len(turns)-1]
			open, turns = open[:len(open)-1], turns[:len(turns)-1]
			switch in.Loop.Kind {
			case vec.Counted:
				counters = append(counters, &variable{begin: begin, end: i, weight: weight})
			case vec.Flagged: // its flags must be in a register
				counters = append(counters, &variable{begin: begin, end: i, weight: math.Inf(1)})
			}
			for _, id := range stepping.OfLoop[begin] {
				v := pointers[id]
				v.begin, v.end, v.weight = begin, i, v.weight+weight
			}
		}
	}
	return pointers, counters
}
