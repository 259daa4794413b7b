package portable

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"

	"kiln/asm/vec"
)

// templates holds each operation in Go, as gofmt would write it.
var templates = map[vec.Op]string{
	vec.Move:       "%s",
	vec.Add:        "%s + %s",
	vec.Sub:        "%s - %s",
	vec.Mul:        "%s * %s",
	vec.Div:        "%s / %s",
	vec.Min:        "min(%s, %s)",
	vec.Max:        "max(%s, %s)",
	vec.Sqrt:       "scalar.Sqrt(%s)",
	vec.MulAdd:     "%s*%s + %s",
	vec.IfLess:     "scalar.If(%s < %s, %s, %s)",
	vec.IfEqual:    "scalar.If(%s == %s, %s, %s)",
	vec.ToInt:      "scalar.ToInt(%s)",
	vec.ToFloat:    "scalar.ToFloat(%s)",
	vec.ShiftLeft:  "scalar.ShiftLeft(%s, %d)",
	vec.ShiftRight: "scalar.ShiftRight(%s, %d)",
	vec.DotWords:   "%s*%s + %s",
}

// function is the state of one kernel being lowered. Its stepping pointers are
// byte offsets, because Go forbids a pointer that strays outside its allocation.
type function struct {
	out      *bytes.Buffer
	program  *vec.Program
	stepping vec.Pointers
	defined  []bool
	integer  map[vec.Value]bool // operands of dot products; other values hold their bits as a float32
	open     []int
	sample   string      // the counter of the latest loop over samples
	anchors  map[int]int // for each pointer, the access of this block that others are measured from
}

func (f *function) line(format string, args ...any) {
	f.out.WriteString(strings.Repeat("\t", len(f.open)+1))
	fmt.Fprintf(f.out, format+"\n", args...)
}

func name(v vec.Value) string { return "v" + strconv.Itoa(int(v)) }

func (f *function) lower() {
	for i := range f.program.Code {
		if in := &f.program.Code[i]; in.Op == vec.DotWords {
			f.integer[in.Args[0]], f.integer[in.Args[1]], f.integer[in.Args[2]] = true, true, true
		}
	}
	for i := range f.program.Code {
		switch in := &f.program.Code[i]; in.Op {
		case vec.Begin:
			f.beginLoop(i, in.Loop)
		case vec.End:
			f.open = f.open[:len(f.open)-1]
			f.line("}")
			clear(f.anchors)
		case vec.Store:
			f.line("%s = %s", f.memory(i), name(in.Args[0]))
		default:
			assign := ":="
			if f.defined[in.Dst] {
				assign = "="
			}
			f.defined[in.Dst] = true
			f.line("%s %s %s", name(in.Dst), assign, f.expression(i))
		}
	}
}

func (f *function) expression(i int) string {
	switch in := &f.program.Code[i]; in.Op {
	case vec.Load, vec.Broadcast:
		return f.memory(i)
	case vec.Const:
		if f.integer[in.Dst] {
			return fmt.Sprintf("int32(%d)", int32(in.Imm))
		}
		x := float64(math.Float32frombits(uint32(in.Imm)))
		if math.IsInf(x, 0) {
			return fmt.Sprintf("scalar.Inf(%g)", math.Copysign(1, x))
		}
		return "float32(" + strconv.FormatFloat(x, 'g', -1, 32) + ")"
	default:
		var args []any
		for _, arg := range in.Args {
			if arg != 0 {
				args = append(args, name(arg))
			}
		}
		if in.Imm > 0 {
			args = append(args, in.Imm)
		}
		if in.Op == vec.Move && f.integer[in.Args[0]] {
			return fmt.Sprintf("scalar.FromBits(%s)", args...)
		}
		return fmt.Sprintf(templates[in.Op], args...)
	}
}

func (f *function) memory(i int) string {
	id, address := f.stepping.Base[i], f.program.Code[i].Address
	anchor, ok := f.anchors[id]
	if !ok {
		anchor, f.anchors[id] = i, i
		offset := strconv.Itoa(4 * address.Offset.Const)
		if id >= f.program.Args {
			offset = fmt.Sprintf("o%d%+d", id, 4*address.Offset.Const)
		}
		f.line("a%d := unsafe.Add(unsafe.Pointer(p%d), %s)", i, address.Arg, offset)
	}
	kind := "float32"
	if f.integer[f.program.Code[i].Dst] {
		kind = "int32"
	}
	return fmt.Sprintf("*(*%s)(unsafe.Add(a%d, %d))", kind, anchor, 4*(address.Offset.Const-f.program.Code[anchor].Address.Offset.Const))
}

func (f *function) beginLoop(at int, loop vec.Loop) {
	counter := fmt.Sprintf("i%d", len(f.open))
	switch loop.Kind {
	case vec.Counted:
		f.line("for %[1]s := 0; %[1]s < %d; %[1]s++ {", counter, loop.Count)
	case vec.Part:
		f.line("if %[1]s := part - %d; %[1]s >= 0 && %[1]s < %[3]d {", counter, loop.First, loop.Count)
	case vec.Samples:
		if !loop.Resume {
			f.sample = fmt.Sprintf("sample%d", at)
			f.line("%s := 0", f.sample)
		}
		counter = f.sample
		f.line("for ; %[1]s+%[2]d <= samples; %[1]s += %[2]d {", counter, loop.Count)
	}
	f.open = append(f.open, at)
	clear(f.anchors)
	for _, id := range f.stepping.OfLoop[at] {
		if pointer := f.stepping.All[id]; pointer.Parent < f.program.Args {
			f.line("o%d := %s * %d", id, counter, 4*pointer.Step)
		} else {
			f.line("o%d := o%d + %s*%d", id, pointer.Parent, counter, 4*pointer.Step)
		}
	}
}
