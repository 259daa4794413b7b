package vec

// A kernel can note which values are not zero, one bit for each, and later
// run through only those. Only a set that HasFlags can do either.

// MaxFlags is how many flags one loop reads, and FlagWords their memory.
const (
	MaxFlags  = 64
	FlagWords = 2
)

// StoreFlags sets a flag for each lane of v that is not zero, and clears the others.
// They are those from the number first on, which must be a multiple of the lanes.
func (b *Builder) StoreFlags(to Address, first int, v Value) {
	b.emit(Instr{Op: StoreFlags, Address: to, Args: [4]Value{v, b.Const(0)}, Imm: first / 8})
}

// EachFlag runs body with the number of each flag that is set, from the lowest up. expected is a guess at how many are.
func (b *Builder) EachFlag(flags Address, expected int, body func(Index)) {
	begin := len(b.program.Code)
	b.loop(Loop{Kind: Flagged, Count: expected}, body)
	b.program.Code[begin].Address = flags
}
