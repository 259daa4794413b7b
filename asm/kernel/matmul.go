package kernel

import "kiln/asm/target"

// MatMul multiplies two arrays of each sample, a pair of matrices for each of their rows:
//
//	Result[row, m, n] = sum over k of A[row, m, k] * B[row, k, n]
type MatMul struct {
	Depth    int
	Size     [4]int
	A, B     View // A may have any strides
	Epilogue Epilogue
}

// Bind takes A and B.
func (m MatMul) Bind(space [4]int, inputs []View, e Epilogue) Core {
	m.Size, m.A, m.B, m.Epilogue = space, inputs[0], inputs[1], e
	return m
}

// Traits implements Core.
func (MatMul) Traits() Traits { return Traits{} }

// WeightUse implements Core.
func (MatMul) WeightUse(target.Set) WeightUse { return WeightUse{} }

// Split cuts between the matrices, or if there is one, between its rows.
func (MatMul) Split(_ target.Set, parts int) Schedule { return Schedule{Parts: parts} }

// Cycles implements Core.
func (m MatMul) Cycles(set target.Set, _ int) float64 {
	_, cycles := m.product().bestTile(set, [4]int{1, 1, m.Size[2], m.Size[3]})
	return cycles * float64(m.Size[1])
}

func (m MatMul) product() product {
	p := product{depth: [3]int{1, 1, m.Depth}, slide: 1}
	p.a.row[2], p.a.depth[2] = m.A.Stride[2], m.A.Stride[3]
	p.b.depth[2], p.b.column = m.B.Stride[2], 1
	return p
}

func (m MatMul) generate(g *generator) {
	const rowsPerPart = 8
	space := whole(m.Size)
	space[3].size = g.width(m.Epilogue, m.Size[3])
	g.positions(space, [4]int{1, 1, rowsPerPart, g.Lanes}, func(r region) {
		g.blocks(r, [4]int{1: 1}, func(r region) {
			p, matrix := m.product(), point{r[0].first, r[1].first}
			p.a.base, p.b.base = g.at(m.A, matrix), g.at(m.B, matrix)
			g.multiply(p, r, func(cells []cell) { g.finish(m.Epilogue, cells) })
		})
	})
}
