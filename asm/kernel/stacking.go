package kernel

import (
	"math/bits"
	"slices"

	"kiln/asm/target"
	"kiln/asm/vec"
)

// stacking fills a product's last vector, where its columns would take half of it
// or less. Each column gets several lanes, and meets as many neighbouring words
// of a at once: those of several depths, or of several rows.
type stacking struct {
	factor int // lanes for each column; 0 for none
	axis   int // along which a is contiguous
	ofRows bool
}

func (f stacking) holds(set target.Set, columns int) bool {
	rest := columns % set.Lanes
	return set.EVEX && f.factor > 0 && rest > 0 && rest*f.factor <= set.Lanes
}

// stackings lists the ways to do a product, the first of which is not to stack.
func (p product) stackings(set target.Set, size [4]int) []stacking {
	all := []stacking{{}}
	if p.a.column != 0 || p.dot == vec.DotBF16 || p.paired || p.thirds > 0 {
		return all
	}
	for _, factor := range []int{2, 4} {
		for axis := range 3 {
			if f := (stacking{factor, axis, false}); f.holds(set, size[3]) && p.a.depth[axis] == 1 && p.depth[axis] >= factor {
				all = append(all, f)
			}
			if f := (stacking{factor, axis, true}); f.holds(set, size[3]) && p.a.row[axis] == 1 && size[axis] >= factor {
				all = append(all, f)
			}
		}
	}
	return all
}

// suits reports whether every run of words that a tile loads can lie within a.
func (f stacking) suits(p product, t tile) bool {
	switch {
	case f.factor == 0:
		return true
	case f.ofRows:
		return t.rows[f.axis] >= f.factor
	}
	return f.axis != p.slide || t.group == 1 || t.group%f.factor == 0 || t.group == p.depth[f.axis]
}

// cost returns a tile's multiply-adds and shuffles for each depth, and its operations at the end.
func (f stacking) cost(p product, t tile) (multiplyAdds, shuffles, epilogue float64) {
	rows, levels := float64(t.rowCount()), float64(bits.Len(uint(f.factor))-1)
	if n := t.rows[f.axis]; f.ofRows {
		return rows * float64(ceilDiv(n, f.factor)) / float64(n), 1, rows
	}
	steps := float64(ceilDiv(p.depth[f.axis], f.factor)) / float64(p.depth[f.axis])
	return rows * steps, steps * float64(f.factor-1), rows * (1 + levels)
}

// wordRun is some neighbouring words of a. If too few are left, it starts early, on some that are done.
type wordRun struct {
	start point
	done  int
}

func (f stacking) runs(r region, along bool) (runs []wordRun) {
	r.each(func(at point, offset [3]int) {
		if !along {
			runs = append(runs, wordRun{start: at})
		} else if offset[f.axis]%f.factor == 0 {
			done := max(0, offset[f.axis]+f.factor-r[f.axis].size)
			at[f.axis] = at[f.axis].Plus(-done)
			runs = append(runs, wordRun{at, done})
		}
	})
	return runs
}

// stackedSums are those of a tile's last vector.
type stackedSums struct {
	*generator
	stacking
	add   vec.Op
	block region
	rows  []wordRun
	sums  []vec.Value
}

func (g *generator) startStacked(p product, f stacking, block region) stackedSums {
	s := stackedSums{generator: g, stacking: f, add: p.add(), block: block, rows: f.runs(block, f.ofRows)}
	for range s.rows {
		s.sums = append(s.sums, g.Const(0))
	}
	return s
}

func (s stackedSums) accumulate(p product, depth region) {
	if s.sums == nil {
		return
	}
	for _, step := range s.runs(depth, !s.ofRows) {
		b := s.columns(p, step)
		for i, row := range s.rows {
			s.multiplyAdd(p.dot, s.sums[i], s.BroadcastWords(p.a.at(row.start, step.start), s.factor), b)
		}
	}
}

// columns returns b for a step through the depth, with each column in its lanes.
func (s stackedSums) columns(p product, step wordRun) vec.Value {
	load := func(depth point) vec.Value { return s.Load(p.b.at(s.block.origin(), depth)) }
	if s.ofRows {
		return s.DoWith(vec.Repeat, s.factor, load(step.start))
	}
	var zipped func(first, stride int) vec.Value
	zipped = func(first, stride int) vec.Value {
		switch {
		case stride < s.factor:
			return s.Do(vec.Zip, zipped(first, 2*stride), zipped(first+stride, 2*stride))
		case first < step.done:
			return s.Const(0)
		}
		depth := step.start
		depth[s.axis] = depth[s.axis].Plus(first)
		return load(depth)
	}
	return zipped(0, 1)
}

// cells returns the sums with a lane for each column.
func (s stackedSums) cells() []cell {
	cells := s.generator.cells(s.block)
	if !s.ofRows {
		for i := 0; i < len(cells); i += 2 { // two rows share the work, one in each half
			both := s.addNeighbours(s.sums[i], s.sums[min(i+1, len(cells)-1)])
			cells[i].value = both
			if s.factor == 4 {
				cells[i].value = s.addNeighbours(both, both)
			}
			if i+1 < len(cells) {
				cells[i+1].value = s.DoWith(vec.Odds, s.Lanes/s.factor, cells[i].value, cells[i].value)
			}
		}
		return cells
	}
	for i, run := range s.rows {
		for k, v := range s.unzipped(s.sums[i], s.factor)[run.done:] {
			at := run.start
			at[s.axis] = at[s.axis].Plus(run.done + k)
			cells[slices.IndexFunc(cells, func(c cell) bool { return c.at == at })].value = v
		}
	}
	return cells
}

func (s stackedSums) addNeighbours(a, b vec.Value) vec.Value {
	return s.Do(s.add, s.DoWith(vec.Unzip, 0, a, b), s.DoWith(vec.Unzip, 1, a, b))
}

// unzipped deals a vector's lanes out to n vectors.
func (g *generator) unzipped(v vec.Value, n int) (hands []vec.Value) {
	if n == 1 {
		return []vec.Value{v}
	}
	evens, odds := g.unzipped(g.DoWith(vec.Unzip, 0, v, v), n/2), g.unzipped(g.DoWith(vec.Unzip, 1, v, v), n/2)
	for i := range evens {
		hands = append(hands, evens[i], odds[i])
	}
	return hands
}
