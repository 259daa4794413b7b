package kernel

import (
	"kiln/asm/target"
	"kiln/asm/vec"
)

// Balancing prepares a convolution's weights for the fast inner product. It
// scales each depth and each column of a matrix so that its values are near 1.
// The window must have one group and one subgrid.
type Balancing struct {
	Window
	Tiling *Tiling // if set, From is the Result of a WinogradWeights, with a matrix for each point

	From     View
	Epilogue Epilogue
}

// Sizes returns those of the Results of DepthFactors and of BalancedWeights.
func (b Balancing) Sizes() (factors, weights [4]int) {
	matrices, depth := b.matrices()
	return [4]int{1, matrices, 2, depth}, [4]int{1, matrices, thirds(depth).crossAt() + 1, b.Filters}
}

func (b Balancing) matrices() (count, depth int) {
	if b.Tiling != nil {
		return b.Tiling.points(), b.Tiling.Pieces(b.Window) * b.Channels
	}
	return 1, b.depth()
}

func (b Balancing) vectors(set target.Set) float64 {
	matrices, depth := b.matrices()
	return float64(matrices * depth * set.Vectors(b.Filters))
}

// eachMatrix calls body with each product that the convolution would make without balancing.
func (b Balancing) eachMatrix(g *generator, body func(number vec.Index, p product)) {
	c, y, x := Conv{Window: b.Window, Weights: b.From}, b.Axes[0][0], b.Axes[1][0]
	if b.Tiling == nil {
		p := c.product(y, x)
		p.b.base = g.at(b.From.tapsOf(y, x), point{})
		body(vec.Index{}, p)
		return
	}
	Winograd{Conv: c, Tiling: *b.Tiling}.eachProduct(g, y, x, b.Tiling.oneTile(), func(number vec.Index, p product, _ tileBox) {
		if p.depthCount() > 0 {
			body(number, p)
		}
	})
}

// eachWeight calls body with each depth of a panel, and its number.
func (g *generator) eachWeight(p product, panel span, body func(w vec.Value, depth vec.Index)) {
	g.blocks(whole([4]int{p.depth[0], p.depth[1], p.depth[2]}), [4]int{1, 1, 1}, func(r region) {
		at := r.origin()
		body(g.Load(p.b.at(point{3: panel.first}, at)), p.depthNumber(at))
	})
}

// DepthFactors finds the size of the weights at each depth, with every column counting alike.
// Its Result has, for each matrix, a row of these factors and a row of their inverses.
//
// The factors have random signs, so that the cross sums stay small even if all the inputs are positive.
type DepthFactors struct{ Balancing }

// Bind takes the weights.
func (d DepthFactors) Bind(_ [4]int, inputs []View, e Epilogue) Core {
	d.From, d.Epilogue = inputs[0], e
	return d
}

// Traits implements Core.
func (DepthFactors) Traits() Traits { return Traits{Partial: true} }

// WeightUse implements Core.
func (DepthFactors) WeightUse(target.Set) WeightUse { return WeightUse{} }

// Split leaves it whole.
func (DepthFactors) Split(target.Set, int) Schedule { return Schedule{Parts: 1} }

// Cycles implements Core.
func (d DepthFactors) Cycles(set target.Set, _ int) float64 {
	return 2 * shuffleCycles * d.vectors(set)
}

func (d DepthFactors) generate(g *generator) {
	d.eachMatrix(g, func(number vec.Index, p product) {
		depths, signBit := p.depthCount(), g.signBit()
		sums := g.scratchAt(0, depths*g.Lanes)
		g.clear(sums, depths*g.Lanes)
		g.Tiles(d.Filters, g.Lanes, func(first vec.Index, lanes int) {
			sum := g.Const(0)
			g.eachWeight(p, span{first, lanes}, func(w vec.Value, _ vec.Index) { g.addMagnitude(sum, w, signBit) })
			_, inverse := g.scaleOf(sum, depths)
			g.eachWeight(p, span{first, lanes}, func(w vec.Value, depth vec.Index) {
				sum := g.Load(sums.Add(depth, g.Lanes))
				g.addMagnitude(sum, g.KeepFirst(g.Do(vec.Mul, w, inverse), lanes, 0), signBit)
				g.Store(sums.Add(depth, g.Lanes), sum)
			})
		})
		counter := g.Do(vec.Add, g.Do(vec.Lane), g.Const(0.5))
		g.sumLanes(sums, depths, func(first vec.Index, sums vec.Value) {
			sign := g.DoWith(vec.ShiftLeft, 31, g.Do(vec.Sqrt, counter)) // a root's last bit is as good as random
			g.Update(counter, vec.Add, counter, g.Const(float64(g.Lanes)))
			factor, inverse := g.scaleOf(sums, d.Filters)
			for row, x := range []vec.Value{factor, inverse} {
				g.finish(d.Epilogue, []cell{{at: point{1: number, 2: vec.At(row), 3: first}, lanes: g.Lanes, value: g.Do(vec.Or, x, sign)}})
			}
		})
	})
}

// BalancedWeights divides each depth by its factor and each column by its size. Its
// Result has a matrix for each of theirs, whose rows are in the order that thirds gives.
type BalancedWeights struct {
	Balancing
	Factors View
}

// Bind takes the weights and their DepthFactors.
func (b BalancedWeights) Bind(_ [4]int, inputs []View, e Epilogue) Core {
	b.From, b.Factors, b.Epilogue = inputs[0], inputs[1], e
	return b
}

// Traits implements Core.
func (BalancedWeights) Traits() Traits { return Traits{Partial: true} }

// WeightUse implements Core.
func (BalancedWeights) WeightUse(target.Set) WeightUse { return WeightUse{} }

// Split cuts by filters.
func (BalancedWeights) Split(_ target.Set, parts int) Schedule {
	return Schedule{Parts: parts, ByChannel: true}
}

// Cycles implements Core.
func (b BalancedWeights) Cycles(set target.Set, _ int) float64 {
	return 2 * shuffleCycles * b.vectors(set)
}

func (b BalancedWeights) generate(g *generator) {
	g.schedule.ByChannel = true
	g.parts(whole([4]int{1, 1, 1, g.Padded(b.Filters)}), [4]int{3: g.Lanes}, func(r region) {
		r.cut(g.Tiles, 3, g.Lanes, func(r region) {
			b.eachMatrix(g, func(number vec.Index, p product) { b.balancePanel(g, p, number, r[3]) })
		})
	})
}

func (b BalancedWeights) balancePanel(g *generator, p product, matrix vec.Index, panel span) {
	depth, sum, signBit := thirds(p.depthCount()), g.Const(0), g.signBit()
	divided := g.scratchAt(0, int(depth)*g.Lanes)
	g.eachWeight(p, panel, func(w vec.Value, depth vec.Index) {
		w = g.Do(vec.Mul, w, g.Broadcast(g.at(b.Factors, point{1: matrix, 2: vec.At(1), 3: depth})))
		g.addMagnitude(sum, w, signBit)
		g.Store(divided.Add(depth, g.Lanes), w)
	})
	put := func(row vec.Index, x vec.Value) {
		g.finish(b.Epilogue, []cell{{at: point{1: matrix, 2: row, 3: panel.first}, lanes: g.Lanes, value: x}})
	}
	scale, inverse := g.scaleOf(sum, int(depth))
	cross := g.Const(0)
	turns := func(first, count, runs int) {
		g.Loop(count, func(turn vec.Index) {
			turn = turn.Plus(first)
			w := [3]vec.Value{2: g.Const(0)}
			for run, start := range depth.starts() {
				if run < runs {
					w[run] = g.Do(vec.Mul, inverse, g.Load(divided.Add(turn.Plus(start), g.Lanes)))
				}
				put(turn.Times(3).Plus(run), w[run])
			}
			g.Update(cross, vec.MulAdd, w[0], w[1], cross)
		})
	}
	overlap := 3*depth.length() - int(depth)
	turns(0, overlap, 2)
	turns(overlap, depth.length()-overlap, 3)
	put(vec.At(depth.scaleAt()), scale)
	put(vec.At(depth.crossAt()), g.Do(vec.Sub, g.Const(0), g.Do(vec.Mul, cross, scale)))
}
