package oracle

import "math"

// beats reports whether x replaces the maximum so far: the first of equals stays, and NaN wins.
func beats(x, best float64) bool { return x > best || math.IsNaN(x) }

func maxPool(c call, add term) {
	x := c.inputs[0]
	eachWindow(c, func(to, plane int, cells []int) {
		best := -1
		for _, cell := range cells {
			if cell >= 0 && (best < 0 || beats(x[plane+cell], x[best])) {
				best = plane + cell
			}
		}
		add(to, 0, best, 1)
	})
}

func avgPool(c call, add term) {
	eachWindow(c, func(to, plane int, cells []int) {
		divisor := 0.0
		for _, cell := range cells {
			if cell >= 0 || cell == padding && !c.SkipPadding {
				divisor++
			}
		}
		for _, cell := range cells {
			if cell >= 0 {
				add(to, 0, plane+cell, 1/divisor)
			}
		}
	})
}

func globalMaxPool(c call, add term) {
	x, size := c.inputs[0], pixels(c.Inputs[0])
	for to := range len(x) / size {
		best := to * size
		for i := best; i < (to+1)*size; i++ {
			if beats(x[i], x[best]) {
				best = i
			}
		}
		add(to, 0, best, 1)
	}
}

func globalAvgPool(c call, add term) {
	size := pixels(c.Inputs[0])
	for i := range c.inputs[0] {
		add(i/size, 0, i, 1/float64(size))
	}
}
