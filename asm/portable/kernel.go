package portable

import (
	"bytes"
	"fmt"

	"kiln/asm/vec"
)

const wordBytes = 4

// kernel is a program on its way to Go.
type kernel struct {
	*vec.Program
	name, doc string
	stepping  vec.Pointers
	values    []value
	calls     map[int]*call // by the start of the run that each could replace
}

// run is a range of positions: straight code of one section, or one end of a loop.
type run struct{ first, end int }

func (k *kernel) runs() (all []run) {
	for i := range k.Code {
		if i == 0 || startsRun(k.Program, i) {
			all = append(all, run{first: i})
		}
		all[len(all)-1].end = i + 1
	}
	return all
}

// function is the state of one kernel being written. Its stepping pointers are
// byte offsets, because Go forbids a pointer that strays outside its allocation.
type function struct {
	*statements
	open   []int  // for each loop, the variables in scope before it
	sample string // the counter of the latest loop over samples
}

func (k *kernel) writeFunction(out *bytes.Buffer) {
	f := function{statements: k.statements(out)}
	f.line("\n// %s\n%sfunc %s(%s) {", k.doc, directives, k.name, k.Parameters())
	for _, r := range k.runs() {
		switch in, call := &k.Code[r.first], k.calls[r.first]; {
		case in.Op == vec.Begin:
			f.beginLoop(r.first, in.Loop)
		case in.Op == vec.End:
			f.open, f.variables = f.open[:len(f.open)-1], f.open[len(f.open)-1]
			f.line("}")
		case call != nil && call.helper.used:
			call.write(&f)
		default:
			f.straight(r)
		}
	}
	f.line("}")
}

// address returns the memory some words past the pointer that an instruction goes through.
func (f *function) address(at, words int) string {
	offset := fmt.Sprint(wordBytes * words)
	if id := f.stepping.Base[at]; id >= f.Args && words == 0 {
		offset = fmt.Sprintf("o%d", id)
	} else if id >= f.Args {
		offset = fmt.Sprintf("o%d%+d", id, wordBytes*words)
	}
	return fmt.Sprintf("scalar.At(p%d, %s)", f.Code[at].Address.Arg, offset)
}

// straight writes a run, which indexes each pointer from the lowest word that it touches.
func (f *function) straight(r run) {
	lowest, anchors := map[int]int{}, map[int]string{}
	for i := r.first; i < r.end; i++ {
		if in := &f.Code[i]; in.Accesses() {
			if low, ok := lowest[f.stepping.Base[i]]; !ok || in.Address.Offset.Const < low {
				lowest[f.stepping.Base[i]] = in.Address.Offset.Const
			}
		}
	}
	f.memory = func(at int) string {
		id := f.stepping.Base[at]
		if anchors[id] == "" {
			anchors[id] = f.variable("a")
			f.line("%s := %s", anchors[id], f.address(at, lowest[id]))
		}
		return fmt.Sprintf("%s[%d]", anchors[id], f.Code[at].Address.Offset.Const-lowest[id])
	}
	f.write(r)
}

func (f *function) beginLoop(at int, loop vec.Loop) {
	counter := fmt.Sprintf("i%d", len(f.open))
	switch loop.Kind {
	case vec.Counted:
		f.line("for %[1]s := 0; %[1]s < %d; %[1]s++ {", counter, loop.Count)
	case vec.Part:
		f.line("part -= %d", loop.Count)
		f.line("if %[1]s := part + %[2]d; %[1]s >= 0 && %[1]s < %[2]d {", counter, loop.Count)
	case vec.Samples:
		if !loop.Resume {
			f.sample = f.variable("sample")
			f.line("%s := 0", f.sample)
		}
		counter = f.sample
		f.line("for ; %[1]s+%[2]d <= samples; %[1]s += %[2]d {", counter, loop.Count)
	}
	f.open = append(f.open, f.variables)
	for _, id := range f.stepping.OfLoop[at] {
		if pointer := f.stepping.All[id]; pointer.Parent < f.Args {
			f.line("o%d := %s * %d", id, counter, wordBytes*pointer.Step)
		} else {
			f.line("o%d := o%d + %s*%d", id, pointer.Parent, counter, wordBytes*pointer.Step)
		}
	}
}
