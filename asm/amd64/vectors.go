package amd64

import (
	"math/bits"
	"slices"

	"kiln/asm/target"
	"kiln/asm/vec"
)

// allocation gives each value a vector register. avo's own allocator never
// spills, and would hand AVX2 a register that only AVX-512 has.
type allocation struct {
	set      target.Set
	code     []*instr
	register []int
	slots    int
}

func allocateVectors(p *vec.Program) *allocation {
	a := &allocation{set: p.ISA, register: make([]int, p.Values)}
	for i := range p.Code {
		in := &instr{Instr: &p.Code[i], at: i}
		if in.Op == vec.Store && in.Imm > 0 && !p.ISA.EVEX {
			masked := *in.Instr
			masked.Dst = a.newValue() // holds the mask
			in.Instr = &masked
		}
		a.code = append(a.code, in)
	}
	for {
		a.code = embedLoads(a.set, a.code, len(a.register))
		victims := a.scan()
		if len(victims) == 0 {
			return a
		}
		a.spill(victims)
	}
}

func (a *allocation) newValue() vec.Value {
	a.register = append(a.register, 0)
	return vec.Value(len(a.register) - 1)
}

// writesEarly reports whether an operation's code writes its result before it
// has read all of its operands.
func (a *allocation) writesEarly(op vec.Op) bool {
	switch op {
	case vec.Evens, vec.Odds, vec.Repeat, vec.Zip, vec.Unzip, vec.Store:
		return true
	case vec.IfLess, vec.IfEqual, vec.Narrow:
		return !a.set.EVEX
	}
	return false
}

// lifetimes returns where each value is mentioned, and where it is last needed.
func (a *allocation) lifetimes() (mentions [][]int, end []int) {
	mentions, end = make([][]int, len(a.register)), make([]int, len(a.register))
	loopEnd := map[int]int{}
	var open []int
	for i, in := range a.code {
		switch in.Op {
		case vec.Begin:
			open = append(open, i)
		case vec.End:
			loopEnd[open[len(open)-1]], open = i, open[:len(open)-1]
		}
	}
	for i, in := range a.code {
		switch in.Op {
		case vec.Begin:
			open = append(open, i)
		case vec.End:
			open = open[:len(open)-1]
		}
		args := in.registers()
		for _, v := range append(args[:], in.Dst) {
			if v == 0 {
				continue
			}
			mentions[v] = append(mentions[v], i)
			end[v] = max(end[v], i)
			if outer := slices.IndexFunc(open, func(begin int) bool { return begin > mentions[v][0] }); outer >= 0 {
				end[v] = max(end[v], loopEnd[open[outer]]) // the next turn reads it again
			}
		}
	}
	return mentions, end
}

// scan assigns registers in one pass. Where none is free it evicts the value
// whose next use is furthest off; the assignment stands if it evicted none.
func (a *allocation) scan() map[vec.Value]bool {
	mentions, end := a.lifetimes()
	victims := map[vec.Value]bool{}
	holder := make([]vec.Value, a.set.Registers)
	nextUse := func(v vec.Value, i int) int {
		if k, _ := slices.BinarySearch(mentions[v], i); k < len(mentions[v]) {
			return mentions[v][k]
		}
		return end[v]
	}
	for i, in := range a.code {
		if in.Dst == 0 || mentions[in.Dst][0] != i {
			continue
		}
		var free uint64
		for r, v := range holder {
			if v == 0 || end[v] < i || end[v] == i && !a.writesEarly(in.Op) {
				free |= 1 << r
			}
		}
		chosen := bits.TrailingZeros64(free)
		for _, arg := range in.registers() { // a fused multiply-add overwrites an operand
			if r := a.register[arg]; arg != 0 && holder[r] == arg && free&(1<<r) != 0 {
				chosen = r
			}
		}
		if free == 0 {
			chosen = 0
			for r, v := range holder {
				if nextUse(v, i) > nextUse(holder[chosen], i) {
					chosen = r
				}
			}
			victims[holder[chosen]] = true
		}
		holder[chosen], a.register[in.Dst] = in.Dst, chosen
	}
	return victims
}

// spill keeps values on the stack: stored when written, reloaded for each use.
func (a *allocation) spill(victims map[vec.Value]bool) {
	_, end := a.lifetimes()
	slot := map[vec.Value]int{}
	firstSlot := a.slots + 1
	var busyUntil []int
	var code []*instr
	for i, in := range a.code {
		rewritten := *in.Instr
		for k, arg := range in.registers() {
			if victims[arg] {
				rewritten.Args[k] = a.newValue()
				code = append(code, &instr{Instr: &vec.Instr{Op: vec.Load, Section: in.Section, Dst: rewritten.Args[k]}, slot: slot[arg]})
			}
		}
		code = append(code, in)
		if v := in.Dst; victims[v] {
			if slot[v] == 0 {
				free := slices.IndexFunc(busyUntil, func(until int) bool { return until < i })
				if free < 0 {
					free, busyUntil = len(busyUntil), append(busyUntil, 0)
				}
				slot[v], busyUntil[free] = firstSlot+free, end[v]
			}
			rewritten.Dst = a.newValue()
			code = append(code, &instr{Instr: &vec.Instr{Op: vec.Store, Section: in.Section, Args: [4]vec.Value{rewritten.Dst}}, slot: slot[v]})
		}
		in.Instr = &rewritten
	}
	a.code, a.slots = code, a.slots+len(busyUntil)
}
