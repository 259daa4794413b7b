package vec

// Op is an operation on vectors of 32-bit lanes. Its operands are a, b, c, d.
type Op uint8

// The operations.
const (
	Const      Op = iota // the bits Imm in every lane
	Lane                 // each lane's number, as a float
	Load                 // a vector; if Imm > 0, that many lanes and zeros after
	Broadcast            // one word in every lane; if Imm > 0, that many words over and over
	Store                // a; if Imm > 0, only that many lanes; if it is PastCache, straight to memory
	StoreFlags           // a bit for each lane in which a is not b, Imm bytes past the address
	Prefetch             // a cache line; if Imm is 1, to be written

	Move
	Add
	Sub
	Mul
	Div
	Min // a NaN in b is kept, and one in a unless the set DropsNaN
	Max // likewise
	Sqrt
	MulAdd  // a*b + c
	IfLess  // c where a < b, otherwise d
	IfEqual // c where a == b, otherwise d

	ToInt // the nearest; ties go to the even one
	ToFloat
	AddInt
	SubInt
	MulInt // the low 32 bits
	MaxInt
	Or
	Xor
	ShiftLeft        // by Imm bits
	ShiftRight       // by Imm bits, bringing in zeros
	ShiftRightSigned // by Imm bits, bringing in the sign
	Narrow           // each integer in Imm bits, packed at the start of the vector
	ToBF16           // each value in 16 bits, packed at the start of the vector
	Widen            // the first unsigned integers of Imm bits, one to a lane

	// These work on each of the 16-bit or 8-bit integers in a lane, and wrap.
	AddShorts
	SubShorts
	MulShorts
	MaxShorts
	MaxBytes // unsigned
	MaxSignedBytes

	// A dot product multiplies the numbers in a lane of a by those in the same
	// lane of b. All but DotShorts add c, and must update it.
	DotBF16        // two bfloat16; the sum is a float32
	DotBytes       // four bytes, unsigned in a and signed in b
	DotSignedBytes // four signed bytes
	DotShorts      // two 16-bit integers
	DotAddShorts   // the same, where the set has VNNI

	// Evens and Odds cut a and b into blocks of Imm lanes and interleave
	// their even, or odd, blocks: a0 b0 a2 b2, or a1 b1 a3 b3.
	Evens
	Odds
	// Only EVEX sets have the next three.
	Repeat // each of the first lanes Imm times
	Zip    // the first halves, lane by lane: a0 b0 a1 b1
	Unzip  // every other lane from Imm on, of a and then of b

	Selected // an instruction that a back end has chosen; kernels do not have it

	Begin // of a Loop
	End
)

var opNames = [...]string{
	Const: "Const", Lane: "Lane", Load: "Load", Broadcast: "Broadcast", Store: "Store", Prefetch: "Prefetch",
	Move: "Move", Add: "Add", Sub: "Sub", Mul: "Mul", Div: "Div", Min: "Min",
	Max: "Max", Sqrt: "Sqrt", MulAdd: "MulAdd", IfLess: "IfLess", IfEqual: "IfEqual", ToInt: "ToInt",
	ToFloat: "ToFloat", AddInt: "AddInt", Or: "Or", ShiftLeft: "ShiftLeft", ShiftRight: "ShiftRight", Narrow: "Narrow",
	ToBF16: "ToBF16", Widen: "Widen", DotBF16: "DotBF16", DotBytes: "DotBytes", DotShorts: "DotShorts",
	Evens: "Evens", Odds: "Odds", Repeat: "Repeat", Zip: "Zip", Unzip: "Unzip", Begin: "Begin",
	End: "End", DotSignedBytes: "DotSignedBytes", Selected: "Selected", DotAddShorts: "DotAddShorts",
	SubInt: "SubInt", MulInt: "MulInt", MaxInt: "MaxInt", Xor: "Xor", ShiftRightSigned: "ShiftRightSigned",
	AddShorts: "AddShorts", SubShorts: "SubShorts", MulShorts: "MulShorts", MaxShorts: "MaxShorts",
	MaxBytes: "MaxBytes", MaxSignedBytes: "MaxSignedBytes", StoreFlags: "StoreFlags",
}

func (op Op) String() string { return opNames[op] }

// PastCache is the Imm of a Store of an aligned vector, whose line is not first read into the cache.
const PastCache = -1

// The Imm of a Min or Max may tell portable Go of a cheaper way.
const (
	Seldom  = 1 // b seldom passes a, so a branch will do
	Rectify = 2 // of a Max: a is 0, and a NaN need not be kept
)

// Commutes reports whether a and b may be exchanged.
func (op Op) Commutes() bool {
	return op == Add || op == Mul || op == MulAdd || op == AddInt || op == MulInt
}

// Value is a virtual vector register. The zero Value is none.
type Value int32

// Instr is one instruction.
type Instr struct {
	Op      Op
	Section int32 // in the program's Sections
	Dst     Value
	Args    [4]Value
	Imm     int
	Address Address
	Loop    Loop
}

// Accesses reports whether the instruction uses its Address.
func (in *Instr) Accesses() bool {
	return in.Op >= Load && in.Op <= Prefetch || in.Op == Begin && in.Loop.Kind == Flagged
}

// LoopKind says what a loop counts.
type LoopKind uint8

// The kinds of loop.
const (
	// Counted runs from 0 to Count-1.
	Counted LoopKind = iota
	// Part runs once, with the counter at the kernel's part argument, if that is
	// from 0 to Count-1. Either way it takes Count from that argument.
	Part
	// Samples runs through the kernel's samples, Count at a time, while that
	// many are left. With Resume it starts where the loop before it stopped.
	Samples
	// Flagged runs once for each flag that is set at the Address of its Begin, with
	// the counter at that flag's number. Count is only a guess at its turns.
	Flagged
)

// Loop is the header of a loop.
type Loop struct {
	Kind   LoopKind
	Count  int
	Resume bool
}

// Stride returns how far the counter moves in one turn.
func (l Loop) Stride() int {
	if l.Kind == Samples {
		return l.Count
	}
	return 1
}
