package gradcheck

import (
	"math"

	"kiln/gen/check/oracle"
	"kiln/runtime/child/trial"
)

// Errors are relative to the largest gradient in the tensor.
const (
	tolerance = 1e-4 // always allowed
	ceiling   = 4e-3 // the most that rounding may excuse, so that a fault of 1% cannot hide
	margin    = 4    // how many times the oracle's estimate of rounding is allowed
)

// judge gives rows their verdicts on the kernels' gradients, at the attempt-th batch that they have had.
func (r *reference) judge(rows []*Row, kernel map[string][]float32, attempt int) {
	inParallel(len(rows), func(i int) {
		if row := rows[i]; len(kernel[row.Name]) != row.Size {
			row.Verdict, row.Error = Wrong, math.Inf(1)
		} else {
			r.judgeRow(row, kernel[row.Name], attempt)
		}
	})
}

func (r *reference) judgeRow(row *Row, gradient []float32, attempt int) {
	// The two backward passes are compared first, so that differences are spent only where they will count.
	suspect, distance := farthest(gradient, r.gradients[row.Name])
	_, scale := largest(r.gradients[row.Name])
	guess := r.verdict(row, distance, measurement{scale: scale})
	misscaled := guess == Rough && r.misscaled(row, gradient)
	if guess == Wrong || misscaled {
		row.strikes++
	}
	out := func() bool { return row.strikes >= 2 && attempt >= points-1 }
	if guess != Agrees && guess != Zero && !out() && attempt%points != points-1 {
		return
	}

	m := r.measure(row, suspect)
	distance = trial.Distance(gradient, m.slopes)
	row.Checked, row.Skipped, row.Scale, row.Error = len(m.slopes), row.skippedBefore+m.skipped, m.scale, distance/m.scale
	row.Verdict = r.verdict(row, distance, m)
	if row.Verdict == Wrong && guess != Wrong && !misscaled { // both backward passes are wrong
		row.strikes++
	}
	switch disputed := row.Verdict == Wrong || row.Verdict == Rough || misscaled; {
	case len(m.slopes) == 0:
		row.Verdict = Unchecked
	case disputed && out():
		row.Verdict = Wrong
	case disputed:
		row.Verdict = Rough
	}
}

// misscaled reports whether a gradient is too large or too small as a whole. Rounding scatters
// a tensor's values both ways, so this shows a fault where no single value can.
func (r *reference) misscaled(row *Row, gradient []float32) bool {
	return gainError(oracle.Float64s(gradient), r.gradients[row.Name]) > max(ceiling, margin*r.rounding()[row.Name].gain)
}

// gainError returns how far from 1 the factor is that best takes exact to got.
func gainError(got, exact []float64) float64 {
	var product, squares float64
	for i, x := range exact {
		product, squares = product+got[i]*x, squares+x*x
	}
	return math.Abs(product/squares - 1)
}

// verdict says what it means that the kernels are at some distance from a measurement.
func (r *reference) verdict(row *Row, distance float64, m measurement) Verdict {
	const faintest = 1e-30 // below this, float32 loses digits
	if m.scale > faintest && distance <= tolerance*m.scale {
		return Agrees
	}
	rounding := r.rounding()[row.Name].distance
	switch allowed := r.allowance(row, m); {
	case m.scale <= faintest && rounding <= faintest && distance <= allowed+tolerance*r.peak():
		return Unchecked
	case !(distance <= allowed):
		return Wrong
	case m.scale <= 1e-6*rounding:
		return Zero
	case distance <= ceiling*m.scale:
		return Agrees
	}
	return Rough
}

// allowance returns how far rounding could take a correct gradient from a measurement.
func (r *reference) allowance(row *Row, m measurement) float64 {
	return tolerance*m.scale + margin*r.rounding()[row.Name].distance + m.blur
}

// peak returns the largest gradient in the network.
func (r *reference) peak() float64 {
	peak := 0.0
	for _, gradient := range r.gradients {
		_, size := largest(gradient)
		peak = max(peak, size)
	}
	return peak
}
