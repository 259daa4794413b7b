package oracle

import "math"

// names reports whether x is a whole number from least up to, but not including, limit.
func names(x float64, least, limit int) bool {
	return x == math.Floor(x) && x >= float64(least) && x < float64(limit)
}

// gather gives NaN for an index that names no position.
func gather(c call, add term) {
	in := c.Inputs[0]
	size, picks, indices := in[c.Axis], len(c.Indices), convert[float64](c.Indices)
	if c.Indices == nil {
		picks, indices = c.Inputs[1].Size(), c.inputs[1]
	}
	linesOfSample := in.Size() / size
	eachLine(in.With(c.Axis, picks), c.Axis, c.results(), func(line int, results []int) {
		first := line / linesOfSample * picks % len(indices) // listed indices serve every sample
		for pick, to := range results {
			if index := indices[first+pick]; names(index, -size, size) {
				add(to, 0, onLine(in, c.Axis, line, (int(index)+size)%size), 1)
			} else {
				add(to, 1, first+pick, math.NaN())
			}
		}
	})
}

func oneHot(c call, y []float64) {
	for i, x := range c.inputs[0] {
		if names(x, 0, c.Shape[0]) {
			y[onLine(c.Shape, 0, i, int(x))] = 1
		}
	}
}

func tensorForward(c call, y []float64) {
	for sample := range c.pass.Samples {
		copy(row(y, sample, len(c.weight)), c.weight)
	}
}

func tensorBackward(c call, dy []float64, into derivatives) {
	for sample := range c.pass.Samples {
		addScaled(into.weight, 1, row(dy, sample, len(c.weight)))
	}
}
