package portable

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"

	"kiln/asm/vec"
)

// templates holds each operation in Go.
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
}

type hint struct {
	op  vec.Op
	imm int
}

// hinted holds the cheaper forms of some.
var hinted = map[hint]string{
	{vec.Min, vec.Seldom}:  "scalar.AtMost(%s, %s)",
	{vec.Max, vec.Seldom}:  "scalar.AtLeast(%s, %s)",
	{vec.Max, vec.Rectify}: "scalar.Rectify(%[2]s)",
}

// statements writes straight code, for a kernel or for a helper.
type statements struct {
	*kernel
	out       *bytes.Buffer
	memory    func(at int) string // the word that an instruction reads or writes
	names     map[vec.Value]string
	variables int // in scope
}

func (k *kernel) statements(out *bytes.Buffer) *statements {
	return &statements{kernel: k, out: out, names: map[vec.Value]string{}}
}

func (s *statements) line(format string, args ...any) { fmt.Fprintf(s.out, format+"\n", args...) }

func (s *statements) variable(letter string) string {
	s.variables++
	return letter + strconv.Itoa(s.variables)
}

func (s *statements) declare(v vec.Value) string {
	s.names[v] = s.variable("v")
	return s.names[v]
}

func (s *statements) write(r run) {
	for i := r.first; i < r.end; i++ {
		in := &s.Code[i]
		switch v := s.values[in.Dst]; {
		case in.Op == vec.Store:
			s.line("%s = %s", s.memory(i), s.operand(in.Args[0]))
		case v.inline:
		case v.first != i:
			s.line("%s = %s", s.names[in.Dst], s.expression(i))
		case in.Op == vec.Const && in.Imm == 0:
			i += s.declareZeros(run{i, r.end}) - 1
		case in.Op == vec.Const:
			s.line("%s := float32(%s)", s.declare(in.Dst), s.expression(i))
		default:
			s.line("%[2]s := %[1]s", s.expression(i), s.declare(in.Dst))
		}
	}
}

// declareZeros declares the variables that a run starts by clearing, and returns how many there are.
func (s *statements) declareZeros(r run) int {
	var names []string
	for _, in := range s.Code[r.first:r.end] {
		if in.Op != vec.Const || in.Imm != 0 || s.values[in.Dst].inline {
			break
		}
		names = append(names, s.declare(in.Dst))
	}
	s.line("var %s float32", strings.Join(names, ", "))
	return len(names)
}

func (s *statements) operand(v vec.Value) string {
	if name, ok := s.names[v]; ok {
		return name
	}
	return s.expression(s.values[v].first)
}

func (s *statements) expression(at int) string {
	in := &s.Code[at]
	switch in.Op {
	case vec.Load, vec.Broadcast:
		return s.memory(at)
	case vec.Const:
		return formatFloat(math.Float32frombits(uint32(in.Imm)))
	}
	var args []any
	for i, arg := range in.Args {
		if arg == 0 {
			continue
		}
		text := s.operand(arg)
		if v := s.values[arg]; v.inline && needsBrackets(s.Code[v.first].Op, in.Op, i) {
			text = "(" + text + ")"
		}
		args = append(args, text)
	}
	if template, found := hinted[hint{in.Op, in.Imm}]; found {
		return fmt.Sprintf(template, args...)
	}
	if in.Imm > 0 {
		args = append(args, in.Imm)
	}
	return fmt.Sprintf(templates[in.Op], args...)
}

// needsBrackets reports whether an operation would fall apart as some operand of another. Go groups from the left.
func needsBrackets(inner, outer vec.Op, operand int) bool {
	isSum := inner == vec.Add || inner == vec.Sub || inner == vec.MulAdd
	switch outer {
	case vec.Add, vec.Sub:
		return isSum && operand == 1
	case vec.Mul, vec.Div, vec.MulAdd:
		return isSum || operand == 1 && (inner == vec.Mul || inner == vec.Div)
	}
	return false
}

func formatFloat(x float32) string {
	if math.IsInf(float64(x), 0) {
		return fmt.Sprintf("scalar.Inf(%g)", math.Copysign(1, float64(x)))
	}
	return strconv.FormatFloat(float64(x), 'g', -1, 32)
}
