package target

// LineWords is the size of a cache line. The runtime aligns memory to it, so it is the same for every machine.
const LineWords = 16

// InOddLines rounds up to an odd number of cache lines, so that arrays of one
// size, read side by side, fall in different sets.
func InOddLines(words int) int { return ((words+LineWords-1)/LineWords | 1) * LineWords }

// Machine is the processor that costs are estimated for. It is never the one
// that kiln runs on, so that one spec always gives the same code. Sizes are in
// 4-byte words, and times in cycles.
//
// Estimates must round alike on every host too. Go may fuse x*y + z on some, so
// they are written float64(x*y) + z, which it may not.
type Machine struct {
	Tuning string // names the family of processors that it describes; empty if it stands for all that have a set

	// How much of each cache a kernel may count on.
	L1Words, L2Words, L3Words int
	// ConflictWords is a distance at which addresses share too few sets of a cache.
	ConflictWords int

	L2WordsPerCycle     int     // the rate at which data that misses L1 arrives
	MemoryWordsPerCycle int     // and data that misses L2
	MemoryLatency       int     // under load
	SpillCyclesPerWord  float64 // to write a word past L2 and read it back
	PrefetchBurst       int     // the lines that may be asked for at once

	MultiplyAddsPerCycle, LoadsPerCycle float64 // of whole vectors
	AddsPerCycle                        float64 // in units that the multiply-adds do not use
	MultiplyAddLatency, BF16Latency     float64

	BarrierCycles         int // for all workers to finish one phase and start the next
	TaskCycles            int // for a worker to take a task
	HandoverCyclesPerWord int // to move a word from one core's cache to another's
}

// x86 is a recent core of Intel's or AMD's.
var x86 = &Machine{
	L1Words: 6 << 10, L2Words: 160 << 10, L3Words: 4 << 20, ConflictWords: 256,
	L2WordsPerCycle: 8, MemoryWordsPerCycle: 4, MemoryLatency: 800, SpillCyclesPerWord: 0.4, PrefetchBurst: 16,
	MultiplyAddsPerCycle: 2, LoadsPerCycle: 2, MultiplyAddLatency: 4, BF16Latency: 6,
	BarrierCycles: 25_000, TaskCycles: 2000, HandoverCyclesPerWord: 2,
}

// neoverse is Arm's Neoverse N1, which is close to the Cortex-A76 of the Raspberry Pi 5: 64 KB of L1,
// and 512 KB or 1 MB of L2. Larger cores do twice the multiply-adds in a cycle but
// only three loads, so loads and latency are scaled for a tile to keep those busy too.
var neoverse = &Machine{
	L1Words: 12 << 10, L2Words: 128 << 10, L3Words: 4 << 20, ConflictWords: 256,
	L2WordsPerCycle: 8, MemoryWordsPerCycle: 4, MemoryLatency: 400, SpillCyclesPerWord: 0.4, PrefetchBurst: 16,
	MultiplyAddsPerCycle: 2, LoadsPerCycle: 1.5, MultiplyAddLatency: 8,
	BarrierCycles: 25_000, TaskCycles: 2000, HandoverCyclesPerWord: 2,
}
