package portable

import "kiln/asm/vec"

// value is what is known of a vec.Value.
type value struct {
	first, last   int // the positions that mention it
	reads, writes int
	integer       bool // an operand of dot products; other values hold their bits as a float32
	inline        bool // it has no variable: its readers hold its expression
}

// analyse describes a program's values. Inlining changes nothing that Go
// compiles, and halves what it must read.
func analyse(p *vec.Program) []value {
	values := make([]value, p.Values)
	for i := range p.Code {
		in := &p.Code[i]
		for _, arg := range in.Args {
			v := &values[arg]
			v.last, v.reads, v.integer = i, v.reads+1, v.integer || arg != 0 && in.Op == vec.DotWords
		}
		v := &values[in.Dst]
		if v.writes == 0 {
			v.first = i
		}
		v.last, v.writes = i, v.writes+1
	}
	constant := func(v vec.Value) bool { return v != 0 && p.Code[values[v].first].Op == vec.Const }
	for i := range p.Code {
		in := &p.Code[i]
		if v := &values[in.Dst]; in.Dst != 0 && v.writes == 1 && !v.integer {
			v.inline = mayInline(p, values, i)
		}
		// A copy needs a variable to stand for. Go would combine two literals exactly, not as float32.
		if in.Op == vec.Move || constant(in.Args[0]) && constant(in.Args[1]) {
			values[in.Args[0]].inline = false
		}
	}
	return values
}

// mayInline reports whether a value that is written once, at a position, is the same wherever it is read.
func mayInline(p *vec.Program, values []value, at int) bool {
	switch in := &p.Code[at]; in.Op {
	case vec.Const:
		return true
	case vec.Move:
		source := values[in.Args[0]]
		return source.last == at && !source.integer
	case vec.Load, vec.Broadcast:
		v := values[in.Dst]
		for i := at; i < v.last; i++ {
			if p.Code[i].Op == vec.Store || startsRun(p, i+1) {
				return false
			}
		}
		return v.reads == 1
	}
	return false
}

// startsRun reports whether a position is not in the same straight code as the one before it.
func startsRun(p *vec.Program, at int) bool {
	isLoop := func(in *vec.Instr) bool { return in.Op == vec.Begin || in.Op == vec.End }
	return isLoop(&p.Code[at]) || isLoop(&p.Code[at-1]) || p.Code[at].Section != p.Code[at-1].Section
}
