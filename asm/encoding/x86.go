package encoding

// The instructions of x86.
var (
	DotBF16   = Instruction{"vdpbf16ps zmm%d, zmm%d, zmm%d", 5}
	ToBF16    = Instruction{"vcvtneps2bf16 ymm%d, zmm%d", 5}
	DotBytes  = Instruction{"{vex} vpdpbusd ymm%d, ymm%d, ymm%d", 4}
	DotShorts = Instruction{"{vex} vpdpwssd ymm%d, ymm%d, ymm%d", 4}
	// PrefetchToWrite takes its address in AX. Processors without it do nothing.
	PrefetchToWrite = Instruction{Syntax: "prefetchw BYTE PTR [rax]"}

	X86 = []Instruction{DotBF16, ToBF16, DotBytes, DotShorts, PrefetchToWrite}
)
