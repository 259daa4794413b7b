package oracle

import (
	"math"

	"kiln/spec"
)

// Tap is a cell of the input along one axis, and its share in a cell of the result.
type Tap struct {
	Cell   int
	Weight float64
}

func resize(c call, add term) {
	_, height, width := c.Inputs[0].CHW()
	rows, columns := [][]Tap{{{0, 1}}}, Taps(c.Layer, len(c.Shape)-1)
	if len(c.Shape) == 3 {
		rows = Taps(c.Layer, 1)
	}
	for to := range c.results() {
		plane := to / pixels(c.Shape)
		for _, y := range rows[to/len(columns)%len(rows)] {
			for _, x := range columns[to%len(columns)] {
				add(to, 0, (plane*height+y.Cell)*width+x.Cell, y.Weight*x.Weight)
			}
		}
	}
}

// Taps returns what each cell of the result is made from, along one axis.
func Taps(l *spec.Layer, axis int) [][]Tap {
	all := make([][]Tap, l.Shape[axis])
	for j := range all {
		at := place(l, axis, float64(j))
		read := func(cell, weight float64) {
			all[j] = append(all[j], Tap{min(max(int(cell), 0), l.Inputs[0][axis]-1), weight})
		}
		switch before := math.Floor(at); {
		case l.Sampling.Mode == spec.Lerp:
			read(before, 1-(at-before))
			read(before+1, at-before)
		case l.Sampling.Mode == spec.Cubic:
			for cell := before - 1; cell <= before+2; cell++ {
				read(cell, keys(math.Abs(at-cell)))
			}
		case l.Sampling.Align == spec.Asymmetric:
			read(before, 1)
		default:
			read(math.Floor(at+0.5), 1)
		}
	}
	return all
}

// place returns where in the input the result's cell j lies. It divides last, so that whole places are exact.
func place(l *spec.Layer, axis int, j float64) float64 {
	in, out := float64(l.Inputs[0][axis]), float64(l.Shape[axis])
	if l.Sampling.Align == spec.Corners {
		return j * (in - 1) / max(out-1, 1)
	}
	if l.Sampling.Scale != nil {
		in, out = 1, l.Sampling.Scale[axis-1]
	}
	if l.Sampling.Align == spec.HalfPixel {
		return (j+0.5)*in/out - 0.5
	}
	return j * in / out
}

// keys is the weight that cubic interpolation gives a cell at a distance of up to 2.
func keys(d float64) float64 {
	const a = -0.75
	return choose(d <= 1, ((a+2)*d-(a+3))*d*d+1, a*(((d-5)*d+8)*d-4))
}
