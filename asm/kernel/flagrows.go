package kernel

import (
	"kiln/asm/target"
	"kiln/asm/vec"
)

// flagBlock finds the depths that each pair of some rows needs. A pair's flags take one word for each of its rows.
func (g *generator) flagBlock(p product, rows region) flaggedBlock {
	b, size := flaggedBlock{product: p, rows: rows}, rows.size()
	size[p.skipping.pairAxis] += size[p.skipping.pairAxis] % 2
	if p.depth[0] == 0 {
		b.depth = [3]int{1, 1, p.skipping.samples}
		b.b.depth = [3]int{2: p.b.depth[0]}
		size[2] = g.Padded(size[2])
	}
	b.run = runLength(g.Set, b.depth[2])
	count, runs, end := size[0]*size[1]*size[2], b.runs(), 0
	take := func(wordsPerRow, words int) operand {
		array := operand{base: g.scratchAt(end, words), row: rowsApart(size, wordsPerRow)}
		for axis, stride := range array.row {
			array.base = array.base.Add(rows[axis].first, -stride)
		}
		end += target.InOddLines(words)
		return array
	}
	b.sums = take(p.skipping.Panel, count*p.skipping.Panel)
	b.sums.column = 1
	b.flags = take(1, count*runs[0]*runs[1]*runs[2])
	b.flags.depth = rowsApart([4]int{runs[0], runs[1], runs[2]}, count)
	if p.depth[0] > 0 {
		g.flagAlongRows(b)
		return b
	}
	pitch := target.InOddLines(count)
	b.a = take(1, pitch*runs[2]*b.run)
	b.a.depth = [3]int{2: pitch}
	g.copySamples(p.a, b)
	g.flagAcrossRows(b)
	return b
}

// flagAlongRows serves rows whose last depths are neighbours in memory.
func (g *generator) flagAlongRows(b flaggedBlock) {
	g.blocks(b.rows, b.skipping.pair(), func(pair region) {
		g.blocks(whole([4]int{b.depth[0], b.depth[1], b.depth[2]}), [4]int{1, 1, b.run}, func(depths region) {
			g.Section("flag pair", func() {
				run := depths.origin()
				run[2] = run[2].Over(b.run)
				flags := b.flags.at(pair.origin(), run)
				if g.Padded(depths[2].size) < vec.MaxFlags {
					g.StoreFirst(flags, g.Const(0), vec.FlagWords)
				}
				g.vectors(span{size: depths[2].size}, func(i vec.Index, lanes int) {
					var either vec.Value // has the bits of both, and so is zero only if they are
					pair.each(func(row point, _ [3]int) {
						x := g.LoadFirst(b.a.at(row, depths.origin()).Add(i, 1), lanes)
						if either != 0 {
							x = g.Do(vec.Or, either, x)
						}
						either = x
					})
					g.StoreFlags(flags, i.Const, either)
				})
			})
		})
	})
}

// copySamples gives a block the a of each of the kernel's samples, and zeros after those.
func (g *generator) copySamples(from operand, b flaggedBlock) {
	g.clear(b.a.at(b.rows.origin(), point{}), b.runs()[2]*b.run*b.a.depth[2])
	g.Samples([]int{1}, func(sample vec.Index, _ int) {
		g.blocks(b.rows, [4]int{1, 1}, func(rows region) {
			g.eachVector(rows[2].size, "copy sample", func(i vec.Index, lanes int) {
				row := rows.origin().plus(point{2: i})
				g.Store(b.a.at(row, point{2: sample}), g.LoadFirst(from.at(row, point{0: sample}), lanes))
			})
		})
	})
}

// flagAcrossRows serves rows that are neighbours in memory. Each lane builds the flags of one.
func (g *generator) flagAcrossRows(b flaggedBlock) {
	const wordFlags = vec.MaxFlags / vec.FlagWords
	g.blocks(b.rows, [4]int{1, 1, g.Lanes}, func(rows region) {
		g.Loop(b.runs()[2], func(i vec.Index) {
			g.Section("flag rows", func() {
				run, zero := point{2: i}, g.Const(0)
				words := [vec.FlagWords]vec.Value{zero, zero}
				for flag := range b.run {
					x := g.Load(b.a.at(rows.origin(), b.depthOf(run, vec.At(flag))))
					word := &words[flag/wordFlags]
					*word = g.Do(vec.Or, *word, g.Do(vec.IfEqual, zero, x, zero, g.Word(1<<(flag%wordFlags))))
				}
				g.Store(b.flags.at(rows.origin(), run), g.ReduceBlocks(vec.Or, words[0], words[1], 1))
			})
		})
	})
}
