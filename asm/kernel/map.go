package kernel

import (
	"kiln/asm/expr"
	"kiln/asm/target"
	"kiln/asm/vec"
)

// Map applies an epilogue at every position, with no Result of its own.
type Map struct {
	Size     [4]int // a first size of 0 stands for the kernel's samples
	Epilogue Epilogue
}

// Bind takes no inputs.
func (m Map) Bind(space [4]int, _ []View, e Epilogue) Core {
	m.Size, m.Epilogue = space, e
	return m
}

// Traits implements Core.
func (Map) Traits() Traits { return Traits{} }

// WeightUse implements Core.
func (Map) WeightUse(target.Set) WeightUse { return WeightUse{} }

// Split cuts through an image or a table, and anything else by channels. Weights of few filters are cut both ways.
func (m Map) Split(set target.Set, parts int) Schedule {
	inPanels := len(m.Epilogue.Stores) > 0 && m.Epilogue.Stores[0].To.inPanels()
	if vectors := set.Vectors(m.Size[3]); inPanels && parts >= 2*vectors {
		return Schedule{Parts: parts, Grid: [4]int{2: evenly(m.Size[2], ceilDiv(m.Size[2], parts/vectors)), 3: set.Lanes}}
	}
	byPosition := m.Size[0] == 0 || len(m.Epilogue.Stores) > 0 && !inPanels
	return Schedule{Parts: parts, ByChannel: !byPosition || m.Size[1]*m.Size[2] == 1}
}

// Cycles implements Core.
func (Map) Cycles(target.Set, int) float64 { return 0 }

// unrolledNodes bounds the operations in one turn of an elementwise loop.
const unrolledNodes = 96

// streamAhead is how many words ahead a loop over far memory fetches.
const streamAhead = 1024

func (m Map) generate(g *generator) {
	var across []*expr.Expr
	nodes := expr.Nodes(m.Epilogue.values()...)
	for _, x := range nodes {
		if x.Across {
			across = append(across, x)
		}
	}
	space := whole(m.Size)
	if across != nil {
		if g.schedule.ByChannel || g.schedule.Grid != [4]int{} {
			g.schedule.Parts, g.schedule.Grid = 1, [4]int{}
		}
		m.rows(g, across)
		return
	}
	space[3].size = g.width(m.Epilogue, m.Size[3])
	unroll := max(min(4, g.Lanes), min(8, unrolledNodes/len(nodes)))
	g.positions(space, [4]int{1, 1, 1, g.Lanes}, func(r region) {
		columns := min(r[2].size, unroll)
		tile := [4]int{1, 1, columns, evenly(g.Vectors(r[3].size), unroll/columns) * g.Lanes}
		finish := func(r region) {
			g.blocks(r, tile, func(r region) {
				g.prefetchOnward(m.Epilogue, r)
				g.finish(m.Epilogue, g.cells(r))
			})
		}
		if len(m.Epilogue.Stores) > 0 && m.Epilogue.Stores[0].To.inPanels() {
			r.cut(g.Tiles, 3, tile[3], finish)
		} else {
			finish(r)
		}
	})
}

// prefetchOnward fetches what lies streamAhead past a region, in each far view of an epilogue.
func (g *generator) prefetchOnward(e Epilogue, r region) {
	for _, v := range far(e.views()...) {
		for _, c := range g.cells(r) {
			g.PrefetchFirst(vec.Stream{Start: g.at(v, c.at).Plus(streamAhead), Written: v.updated})
		}
	}
}

// positions cuts a space into parts and, if its first size is 0, into samples.
func (g *generator) positions(space region, grain [4]int, body func(region)) {
	g.parts(space, grain, func(r region) {
		if r[0].size == 0 {
			g.samples(r, 1, body)
		} else {
			body(r)
		}
	})
}
