package weights

import "slices"

// Sparse reports whether some large float matrix has many zeros in most of its rows, as a pruned or a block-diagonal one has.
func (t Tensors) Sparse() bool {
	for _, tensor := range t {
		if tensor.sparse() {
			return true
		}
	}
	return false
}

// sparse looks at the first rows only, so that a mapped file need not be read.
func (t Tensor) sparse() bool {
	const fewest, sampledRows = 32, 16
	if t.Int8 || len(t.Shape) < 2 || t.Shape[0] < fewest || t.Len() < fewest*t.Shape[0] {
		return false
	}
	columns, sparseRows := t.Len()/t.Shape[0], 0
	for _, rows := range t.Pieces(sampledRows * columns) {
		for row := range slices.Chunk(rows, columns) {
			if zeros := countZeros(row); 4*zeros > columns && zeros < columns { // a row of zeros alone stays exact
				sparseRows++
			}
		}
		break
	}
	return 2*sparseRows >= sampledRows
}

func countZeros(values []float32) (count int) {
	for _, x := range values {
		if x == 0 {
			count++
		}
	}
	return count
}
