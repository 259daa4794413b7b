package oracle

import "kiln/spec"

func reduce(c call, add term) {
	kept := c.Inputs[0]
	for _, axis := range c.Axes {
		kept = kept.With(axis, 1)
	}
	x, to := c.inputs[0], repeating(kept, c.Inputs[0])
	if c.Reduction == spec.ReduceSum || c.Reduction == spec.ReduceMean {
		factor := choose(c.Reduction == spec.ReduceSum, 1, float64(c.results())/float64(len(x)))
		for i := range x {
			add(to(i), 0, i, factor)
		}
		return
	}
	better, best := above, map[int]int{}
	if c.Reduction == spec.ReduceMin {
		better = below
	}
	for i := range x {
		if earlier, found := best[to(i)]; !found || better(x[i], x[earlier]) {
			best[to(i)] = i
		}
	}
	for result := range c.results() {
		add(result, 0, best[result], 1)
	}
}

func argMax(c call, y []float64) {
	x := c.inputs[0]
	eachLine(c.Inputs[0], c.Axis, len(x), func(line int, indices []int) {
		best := 0
		for position, i := range indices {
			if above(x[i], x[indices[best]]) {
				best = position
			}
		}
		y[line] = float64(best)
	})
}
