package kernel

import (
	"math"

	"kiln/asm/target"
	"kiln/asm/vec"
)

// tile is the block of a product's result that stays in registers.
type tile struct {
	rows     [3]int
	vectors  int
	group    int      // depths along the sliding axis whose b are held together
	stacking stacking // of the product's last vector
}

func (t tile) rowCount() int { return t.rows[0] * t.rows[1] * t.rows[2] }

func (p product) fits(set target.Set, t tile) bool {
	if p.thirds > 0 {
		return t.rowCount()*t.vectors+t.fastRegisters() <= set.Registers
	}
	held := t.group * t.vectors
	if t.rowCount() == 1 && set.Assembly {
		held = 1 // each b is used once
	}
	if p.dot == vec.DotShorts {
		held++ // for the products
	}
	sums := t.vectors * max(p.chains, 1)
	if t.stacking.factor > 0 {
		held = max(held, 3) // for arranging b
	}
	return t.rowCount()*sums+held+1 <= set.Registers
}

// bestTile tries the tiles that fit, and returns the fastest with its cycles.
func (p product) bestTile(set target.Set, size [4]int) (best tile, cycles float64) {
	cycles = math.Inf(1)
	groups, stackings := p.orders(set, size)
	var search func(t tile, axis int)
	search = func(t tile, axis int) {
		if axis < 0 {
			if cost := p.cycles(set, t, size); cost < cycles && t.stacking.suits(p, t) {
				best, cycles = t, cost
			}
			return
		}
		most := size[axis]
		if p.inOrder && axis < 2 {
			most = 1
		}
		grain := 1
		if p.evenTiles && axis > 0 {
			grain = 2
		}
		for t.rows[axis] = grain; t.rows[axis] <= most && p.fits(set, t); t.rows[axis] += grain {
			if n, total := t.rows[axis]/grain, size[axis]/grain; ceilDiv(total, ceilDiv(total, n)) == n { // no smaller size needs as few tiles
				search(t, axis-1)
			}
		}
	}
	narrowest, widest := 1, min(set.Vectors(size[3]), 20)
	if p.inOrder || size[0]*size[1]*size[2] == 1 { // one row uses b only once, so a narrow panel gains nothing by staying in cache
		narrowest = min(4, widest)
	} else if p.stream == nextPanel { // two panels share L2
		widest = min(widest, max(2, set.L2Words/2/max(1, p.depthCount()*set.Lanes)))
	}
	for vectors := narrowest; vectors <= widest; vectors++ {
		for _, group := range groups {
			for _, f := range stackings {
				search(tile{rows: [3]int{1, 1, 1}, vectors: vectors, group: group, stacking: f}, 2)
			}
		}
	}
	return best, cycles
}

// cycles estimates a whole product, whose last tile on each axis may be smaller.
func (p product) cycles(set target.Set, t tile, size [4]int) float64 {
	size[3] = set.Vectors(size[3])
	full := [4]int{t.rows[0], t.rows[1], t.rows[2], t.vectors}
	total := 0.0
	for ragged := range 1 << 4 {
		count, shape := 1, full
		for axis, n := range size {
			regular := n / full[axis]
			if axis == 3 && t.stacking.factor > 0 {
				regular = (n - 1) / full[axis]
			}
			if ragged>>axis&1 == 0 {
				count *= regular
				continue
			}
			shape[axis] = n - regular*full[axis]
			if shape[axis] == 0 {
				count = 0
			}
		}
		if count > 0 {
			const codePenalty = 2
			piece := tile{rows: [3]int(shape[:3]), vectors: shape[3], group: t.group}
			if ragged>>3 == 1 {
				piece.stacking = t.stacking
			}
			total += float64(float64(count)*p.tileCycles(set, piece)) + codePenalty
		}
	}
	return total
}

// typicalSamples stands in for a depth that is known only at run time.
const typicalSamples = 16

func (p product) depthCount() int {
	if p.depth[0] == 0 {
		return typicalSamples * p.depth[1] * p.depth[2]
	}
	return p.depth[0] * p.depth[1] * p.depth[2]
}

func (p product) tileCycles(set target.Set, t tile) float64 {
	if p.thirds > 0 {
		return p.fastTileCycles(set, t)
	}
	sums := float64(t.rowCount() * t.vectors)
	loads := p.loadsOfA(t)
	if p.a.column != 0 {
		loads *= float64(t.vectors)
	}
	arithmetic, epilogue := float64(sums*p.dotCost(set)), 0.0
	if t.stacking.factor > 0 {
		multiplyAdds, shuffles, unstacking := t.stacking.cost(p, t)
		if t.vectors == 1 {
			loads = 0
		}
		arithmetic, loads, epilogue = float64((sums-float64(t.rowCount())+multiplyAdds)*p.dotCost(set))+shuffles, loads+multiplyAdds+shuffles, float64(unstacking/2)
	}
	loads += float64(t.vectors)
	streaming, latency := p.streamingCycles(set, t), set.MultiplyAddLatency
	if t.stacking.factor == 0 {
		latency /= float64(max(p.chains, 1))
	}
	if p.dot == vec.DotBF16 {
		latency = set.BF16Latency
	}
	// Loads and streaming never overlap the arithmetic perfectly.
	bound := max(arithmetic/set.MultiplyAddsPerCycle, loads/set.LoadsPerCycle, streaming, latency)
	step := bound + float64(0.1*loads) + float64(0.1*streaming) + float64(0.25*p.linesOfA(set, t))
	const setup = 12
	return float64(float64(p.depthCount())*step) + setup + sums + epilogue + p.refetchCycles(set, t)
}

// dotCost is the time of one step of a sum, in multiply-adds. Shorts take two instructions, and only Zen, or
// vectors of 256 bits, have another unit for the second. Those of 128 bits widen, multiply and add in pairs.
func (p product) dotCost(set target.Set) float64 {
	switch {
	case p.dot != vec.DotShorts:
		return 1
	case set.AddsPerCycle > 0:
		return 1.1
	case set.Lanes == 8:
		return 1.4
	case set.Lanes == 4:
		return 6
	}
	return 2
}

// streamingCycles is the time that a tile's b takes to arrive, per depth.
func (p product) streamingCycles(set target.Set, t tile) float64 {
	switch words := t.vectors * set.Lanes; {
	case words*p.depthCount() > set.L2Words:
		return float64(words) / float64(set.MemoryWordsPerCycle)
	case words*p.depthCount() > set.L1Words:
		return float64(words) / float64(set.L2WordsPerCycle)
	}
	return 0
}

// refetchCycles is what a depthwise tile waits for L2, where the rows of a window are too long to stay in L1
// until the next row of tiles. A taller tile then reads each of them fewer times.
func (p product) refetchCycles(set target.Set, t tile) float64 {
	taps, along, stride := p.depth[0], abs(p.a.depth[0]), abs(p.a.row[1])
	if p.a.column == 0 || taps <= 1 || stride == 0 || taps*along < 3*set.L1Words/2 {
		return 0
	}
	unit := gcd(stride, along)
	rows := t.rows[1]*taps - max(0, t.rows[1]-along/unit)*max(0, taps-stride/unit)
	return float64(t.rows[0]*rows*t.rows[2]*t.vectors*set.Lanes) / float64(2*set.L2WordsPerCycle)
}

// linesOfA returns the cache lines of a that a tile moves on to, per depth.
func (p product) linesOfA(set target.Set, t tile) float64 {
	lines, stride := float64(t.rowCount()), target.LineWords
	for axis, n := range t.rows {
		if step := abs(p.a.row[axis]); step < target.LineWords {
			lines *= float64(ceilDiv(n*max(step, 1), target.LineWords)) / float64(n)
		}
		if p.depth[axis] != 1 {
			stride = min(target.LineWords, abs(p.a.depth[axis]))
		}
	}
	if p.a.column != 0 {
		lines *= float64(t.vectors*set.Lanes) / target.LineWords
	}
	const nearerRowsFirst = 0.001 // settles ties
	return float64(lines*float64(stride)/target.LineWords) + float64(nearerRowsFirst*float64(2*t.rows[0]+t.rows[1]))
}

// loadsOfA returns the distinct values of a that a tile needs, per depth.
func (p product) loadsOfA(t tile) float64 {
	loads, along := float64(t.rowCount()), p.a.depth[p.slide]
	if t.group == 1 {
		return loads
	}
	for axis, stride := range p.a.row {
		if n := t.rows[axis]; n > 1 && stride != 0 && along != 0 {
			unit := gcd(stride, along)
			repeats := max(0, n-abs(along)/unit) * max(0, t.group-abs(stride)/unit)
			loads = min(loads, float64(t.rowCount()/n*(n*t.group-repeats))/float64(t.group))
		}
	}
	return loads + 0.01 // grouping must pay for its registers
}

// unroll returns how many depths of each axis one turn of the inner loop takes.
func (t tile) unroll(set target.Set, p product, sums int) [3]int {
	if p.thirds > 0 {
		return [3]int{1, 1, 3}
	}
	multiplyAdds := 112
	if !set.Assembly {
		multiplyAdds = 36 // Go compiles slowly
	}
	unroll, budget := [3]int{1, 1, 1}, max(1, min(16, multiplyAdds/sums)/t.group)
	unroll[p.slide] = t.group
	if f := t.stacking; !f.ofRows && unroll[f.axis] < f.factor {
		unroll[f.axis], budget = f.factor, max(1, (budget+1)/f.factor)
	}
	if unroll[2] < p.chains {
		unroll[2], budget = p.chains, max(1, budget*unroll[2]/p.chains)
	}
	for axis := 2; axis >= 0; axis-- {
		if p.depth[axis] == 0 {
			unroll[axis] = min(budget, 4)
			break
		}
		turns := ceilDiv(p.depth[axis], unroll[axis])
		if turns <= budget+budget/2 {
			unroll[axis] *= turns
			budget /= turns
		} else {
			unroll[axis] *= evenly(turns, budget)
			break
		}
		budget = max(budget, 1)
	}
	return unroll
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return abs(a)
}

func abs(n int) int { return max(n, -n) }
