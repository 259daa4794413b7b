package kernel

import (
	"math"

	"kiln/asm/target"
	"kiln/asm/vec"
)

// Skipping has a product leave out the zeros of its input. The zero Skipping does not.
type Skipping struct {
	Share float64 // of the depths, at which both rows of a pair are expected to be zero
	Panel int     // the filters of a tile
}

// NewSkipping chooses the tile for some filters. The set must be one that HasFlags.
func NewSkipping(set target.Set, share float64, filters int) Skipping {
	const spareRegisters, runWords = 4, 8 << 10 // the weights of a run must stay in L1
	const remainderPenalty = 1.02               // a narrower last tile needs code of its own
	s, least, vectors := Skipping{Share: share}, math.Inf(1), set.Vectors(filters)
	for width := 1; width <= min(vectors, (set.Registers-spareRegisters)/2, runWords/vec.MaxFlags/set.Lanes); width++ {
		cycles := s.pairCycles(set, vec.MaxFlags, vectors, width)
		if vectors%width != 0 {
			cycles *= remainderPenalty
		}
		if cycles < least {
			s.Panel, least = width*set.Lanes, cycles
		}
	}
	return s
}

func (s Skipping) on() bool { return s.Panel > 0 }

// pairCycles estimates the way of two rows through a run of depths, for some vectors in tiles of a width.
func (s Skipping) pairCycles(set target.Set, run, vectors, width int) (total float64) {
	const perLoop = 38 // its end cannot be predicted
	for first := 0; first < vectors; first += width {
		sums := float64(2 * min(width, vectors-first))
		turn := max(sums/set.MultiplyAddsPerCycle, set.MultiplyAddLatency)
		total += float64(float64((1-s.Share)*float64(run))*turn) + perLoop + sums
	}
	return total
}

// runLength returns how many depths share a set of flags.
func runLength(set target.Set, depth int) int {
	return ceilDiv(set.Vectors(depth), ceilDiv(depth, vec.MaxFlags)) * set.Lanes
}

// skippingCycles estimates a whole product that skips zeros.
func (p product) skippingCycles(set target.Set, size [4]int) float64 {
	const flagCyclesPerVector = 5
	s, depth := p.skipping, p.inLongRuns().depth
	if depth[0] == 0 {
		depth = [3]int{1, 1, s.samples}
	}
	run, rows := runLength(set, depth[2]), float64(size[0]*size[1]*size[2])
	cycles := s.pairCycles(set, run, set.Vectors(size[3]), set.Vectors(s.Panel)) + float64(flagCyclesPerVector*set.Vectors(run))
	pairs := float64(rows / 2)
	if count := size[s.pairAxis]; count%2 == 1 {
		const alone = 0.1 // of a pair's time, beyond its half
		pairs += float64(alone*rows) / float64(count)
	}
	return float64(cycles*pairs) * float64(depth[0]*depth[1]*ceilDiv(depth[2], run))
}

// inLongRuns joins a product's inner axes of depth, where both factors run on from one to the next.
func (p product) inLongRuns() product {
	for axis := 1; axis >= 0 && p.depth[0] > 0; axis-- {
		runsOn := func(o operand) bool { return o.depth[axis] == p.depth[2]*o.depth[2] }
		if p.depth[axis] > 1 && (!runsOn(p.a) || !runsOn(p.b)) {
			break
		}
		p.depth[axis], p.depth[2] = 1, p.depth[axis]*p.depth[2]
	}
	return p
}

// pair returns the rows that are multiplied together.
func (s *skipping) pair() [4]int {
	size := [4]int{1, 1, 1}
	size[s.pairAxis] = 2
	return size
}

// block returns the rows that are flagged at once, and share each run's b while it is in L1.
func (s *skipping) block(size [4]int) (block [4]int) {
	rows := 48
	for axis := 2; axis >= 0; axis-- {
		grain := s.pair()[axis]
		block[axis] = min(size[axis], grain*evenly(ceilDiv(size[axis], grain), rows/grain))
		rows /= block[axis]
	}
	return block
}
