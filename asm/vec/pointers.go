package vec

// Pointer is an address that steps with one loop. It is set from its parent
// when that loop is entered, so nothing needs rewinding.
type Pointer struct {
	Parent int // another pointer, or -1 for an argument
	Step   int // words for each count of the loop
	Begin  int // where its loop begins in the code; -1 for an argument
}

// Pointers reduces a program's addresses to stepping pointers.
type Pointers struct {
	All    []Pointer     // the arguments come first
	OfLoop map[int][]int // by the position of the loop's Begin
	Base   []int         // for each instruction, the pointer that its address is a constant past
}

// Pointers finds the fewest pointers that reach every address.
func (p *Program) Pointers() Pointers {
	result := Pointers{OfLoop: map[int][]int{}, Base: make([]int, len(p.Code))}
	for range p.Args {
		result.All = append(result.All, Pointer{Parent: -1, Begin: -1})
	}
	known := map[Pointer]int{}
	var open []int
	for i := range p.Code {
		in := &p.Code[i]
		if in.Accesses() {
			base := in.Address.Arg
			for depth, begin := range open {
				pointer := Pointer{Parent: base, Step: int(in.Address.Offset.Steps[depth]), Begin: begin}
				if pointer.Step == 0 {
					continue
				}
				id, ok := known[pointer]
				if !ok {
					id = len(result.All)
					known[pointer] = id
					result.All = append(result.All, pointer)
					result.OfLoop[begin] = append(result.OfLoop[begin], id)
				}
				base = id
			}
			result.Base[i] = base
		}
		switch in.Op {
		case Begin:
			open = append(open, i)
		case End:
			open = open[:len(open)-1]
		}
	}
	return result
}
