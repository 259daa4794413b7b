package oracle

// eachProduct visits each value of the first input, with the starts of the row of
// the second that it multiplies and of the row of the result that they add to.
func eachProduct(c call, visit func(a, b, y, columns int)) {
	outer := len(c.Shape) - 2
	rows, depth, columns := c.Shape[outer], c.Inputs[1][outer], c.Shape[outer+1]
	left, right := repeating(c.Inputs[0][:outer], c.Shape[:outer]), repeating(c.Inputs[1][:outer], c.Shape[:outer])
	for matrix := range c.results() / (rows * columns) {
		a, b := left(matrix), right(matrix)
		for i := range rows {
			for k := range depth {
				visit((a*rows+i)*depth+k, (b*depth+k)*columns, (matrix*rows+i)*columns, columns)
			}
		}
	}
}

func matMulForward(c call, result []float64) {
	eachProduct(c, func(a, b, y, columns int) { addScaled(result[y:], c.inputs[0][a], c.inputs[1][b:][:columns]) })
}

func matMulBackward(c call, dy []float64, into derivatives) {
	eachProduct(c, func(a, b, y, columns int) {
		into.inputs[0][a] += dot(dy[y:][:columns], c.inputs[1][b:])
		addScaled(into.inputs[1][b:], c.inputs[0][a], dy[y:][:columns])
	})
}
