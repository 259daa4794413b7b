package vec

// Multiplies returns how many instructions for the multiply-add units all of a kernel's parts run, on some samples.
func (p *Program) Multiplies(samples int) (count int) {
	turns, left := []int{1}, 0 // how often the body of each enclosing loop runs
	for _, in := range p.Code {
		times := turns[len(turns)-1]
		switch {
		case in.Op == Begin && in.Loop.Kind == Samples:
			if !in.Loop.Resume {
				left = samples
			}
			turns, left = append(turns, times*(left/in.Loop.Count)), left%in.Loop.Count
		case in.Op == Begin:
			turns = append(turns, times*in.Loop.Count)
		case in.Op == End:
			turns = turns[:len(turns)-1]
		case in.Op.multiplies():
			count += times
		}
	}
	return count
}

func (op Op) multiplies() bool {
	return op == Mul || op == MulAdd || op == MulInt || op == MulShorts || op >= DotBF16 && op <= DotAddShorts
}
