package arm64

import (
	"fmt"

	"kiln/asm/regalloc"
	"kiln/asm/vec"
)

type instr = regalloc.Instr

// direct holds the operations that are one instruction on the same operands.
var direct = map[vec.Op]string{
	vec.Add: "FADD", vec.Sub: "FSUB", vec.Div: "FDIV", vec.Min: "FMIN", vec.Max: "FMAX", vec.Sqrt: "FSQRT",
	vec.ToInt: "FCVTNS", vec.ToFloat: "SCVTF", vec.AddInt: "ADD4", vec.Or: "ORR4", vec.Xor: "EOR4",
	vec.SubInt: "SUB4", vec.MulInt: "MUL4", vec.MaxInt: "SMAX4", vec.MaxSignedBytes: "SMAX16",
	vec.AddShorts: "ADD8", vec.SubShorts: "SUB8", vec.MulShorts: "MUL8", vec.MaxShorts: "SMAX8",
}

// selector rewrites a program so that each instruction is one of the machine's.
type selector struct {
	*regalloc.Code
	elements []bool   // by value: only its first lane is loaded
	constant []*instr // by value: its definition, if it is never anything but a constant
	current  *instr   // the one being replaced
}

func selectInstructions(p *vec.Program) (*regalloc.Code, error) {
	code := regalloc.NewCode(p)
	dropRepeatedPrefetches(code)
	s := &selector{Code: code, elements: findElements(code), constant: findConstants(code)}
	source := code.Instrs
	code.Instrs = nil
	for _, s.current = range source {
		if err := s.replace(s.current); err != nil {
			return nil, err
		}
	}
	reloadOverwritten(code)
	dropUnusedConstants(code)
	joinElements(code, s.elements, p.ISA.Registers)
	return code, nil
}

func (s *selector) replace(in *instr) error {
	a, b, c, d, dst := in.Args[0], in.Args[1], in.Args[2], in.Args[3], in.Dst
	switch in.Op {
	case vec.Begin, vec.End, vec.Const, vec.Lane, vec.Prefetch, vec.Move, vec.ShiftLeft, vec.ShiftRight, vec.ShiftRightSigned:
		s.Instrs = append(s.Instrs, in)
	case vec.Load:
		s.load(dst, 0, in.Imm)
	case vec.Broadcast:
		s.broadcast(dst, in.Imm)
	case vec.Store:
		s.store(a, max(in.Imm, 0)) // the processor itself notices a long run of stores, and bypasses the cache
	case vec.Mul, vec.MulAdd, vec.DotSignedBytes:
		s.multiply(in.Op, dst, a, b, c)
	case vec.IfLess:
		s.choose(dst, s.compute("FCMGT", b, a), c, d)
	case vec.IfEqual:
		s.choose(dst, s.compute("FCMEQ", a, b), c, d)
	case vec.Narrow:
		s.narrow(dst, a, in.Imm)
	case vec.Widen:
		if in.Imm == 8 {
			a = s.compute("UXTLB", a)
		}
		s.emit("UXTL", dst, a)
	case vec.DotShorts:
		s.emit("ADDP", dst, s.compute("SMULL1", a, b), s.compute("SMULL2", a, b))
	case vec.Evens:
		s.emit(map[int]string{1: "TRN1S", 2: "TRN1D"}[in.Imm], dst, a, b)
	case vec.Odds:
		s.emit(map[int]string{1: "TRN2S", 2: "TRN2D"}[in.Imm], dst, a, b)
	default:
		if direct[in.Op] == "" {
			return fmt.Errorf("NEON has no %v", in.Op)
		}
		s.emit(direct[in.Op], dst, a, b)
	}
	return nil
}

// add appends an instruction in the place of the current one.
func (s *selector) add(in vec.Instr, form any) {
	in.Section = s.current.Section
	s.Instrs = append(s.Instrs, &instr{Instr: &in, At: s.current.At, Form: form})
}

// emit appends a NEON instruction. It has a third operand if it overwrites one.
func (s *selector) emit(name string, dst vec.Value, operands ...vec.Value) {
	in := vec.Instr{Op: vec.Selected, Dst: dst}
	copy(in.Args[:], operands)
	if in.Args[tied] != 0 && in.Args[tied] != dst && (in.Args[0] == dst || in.Args[1] == dst) {
		s.add(vec.Instr{Op: vec.Move, Dst: dst, Args: [4]vec.Value{s.compute(name, operands...)}}, nil)
		return
	}
	s.add(in, name)
}

func (s *selector) compute(name string, operands ...vec.Value) vec.Value {
	dst := s.NewValue()
	s.emit(name, dst, operands...)
	return dst
}

// load reads some lanes, or all if that is 0, from some words past the current address.
func (s *selector) load(dst vec.Value, words, count int) vec.Value {
	if count == 3 {
		s.emit("TRN1D", dst, s.load(s.NewValue(), 0, 2), s.load(s.NewValue(), 2, 1))
	} else {
		s.add(vec.Instr{Op: vec.Load, Dst: dst, Address: s.current.Address.Plus(words), Imm: count}, nil)
	}
	return dst
}

func (s *selector) broadcast(dst vec.Value, words int) {
	switch {
	case s.elements[dst]:
		s.load(dst, 0, 1)
	case words == lanes:
		s.load(dst, 0, 0)
	case words == 2:
		pair := s.load(s.NewValue(), 0, 2)
		s.emit("TRN1D", dst, pair, pair)
	default:
		s.emit("DUPS", dst, s.load(s.NewValue(), 0, 1))
	}
}

func (s *selector) store(v vec.Value, count int) {
	put := func(v vec.Value, words, count int) {
		s.add(vec.Instr{Op: vec.Store, Args: [4]vec.Value{v}, Address: s.current.Address.Plus(words), Imm: count}, nil)
	}
	if count == 3 {
		put(s.compute("TRN2D", v, v), 2, 1)
		count = 2
	}
	put(v, 0, count)
}

var products = map[vec.Op]string{vec.Mul: "FMUL", vec.MulAdd: "FMLA", vec.DotSignedBytes: "SDOT"}

func (s *selector) multiply(op vec.Op, dst, a, b, c vec.Value) {
	name := products[op]
	if s.elements[a] {
		a, b = b, a
	}
	if s.elements[b] {
		name += firstLane
	}
	s.emit(name, dst, a, b, c)
}

func (s *selector) choose(dst, mask, then, otherwise vec.Value) {
	if zero := s.constant[otherwise]; zero != nil && zero.Imm == 0 {
		s.emit("AND4", dst, mask, then)
	} else {
		s.emit("BSL", dst, then, otherwise, mask)
	}
}

func (s *selector) narrow(dst, v vec.Value, bits int) {
	if bits == 8 {
		s.emit("XTNB", dst, s.compute("XTNH", v))
	} else {
		s.emit("XTNH", dst, v)
	}
}
