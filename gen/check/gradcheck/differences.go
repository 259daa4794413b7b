package gradcheck

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"kiln/gen/check/oracle"
	"kiln/runtime/child/trial"
)

// measurement is the central differences at some values of one tensor.
type measurement struct {
	slopes  []trial.Slope
	skipped int     // values at which there is no derivative
	scale   float64 // the largest gradient in the tensor
	blur    float64 // float64's own error in a slope
}

// measure takes differences at the suspects, at the tensor's largest gradient, and at random.
func (r *reference) measure(row *Row, suspects ...int) measurement {
	values := slices.Clone(r.values[row.Name])
	peak, scale := largest(r.gradients[row.Name])
	magnitude := 0.0
	for i, output := range r.pass.Logits() {
		magnitude += math.Abs(r.factors[i] * output)
	}
	// A short step crosses few kinks; a faint gradient needs a longer one to show at all.
	size := max(oracle.Size(values), 0.01)
	step := min(max(1e-9*magnitude/max(scale, 1e-300), 1e-7*size), 1e-5*size)
	m := measurement{scale: scale, blur: 4e-15 * magnitude / step}

	count := r.probesFor(row)
	for _, index := range choose(row.Size, min(row.Size, 2*count), append(suspects, peak)) {
		if len(m.slopes) == count {
			break
		}
		right, left := r.oneSided(row, values, index, step), r.oneSided(row, values, index, -step)
		if math.Abs(right-left) <= tolerance/2*scale+2*m.blur {
			m.slopes = append(m.slopes, trial.Slope{Index: index, Value: (right + left) / 2})
		} else {
			m.skipped++
		}
	}
	return m
}

// oneSided returns the slope from one value to a step beside it.
func (r *reference) oneSided(row *Row, values []float64, index int, step float64) float64 {
	original, base := values[index], r.pass.Logits()
	defer func() { values[index] = original }()
	values[index] += step
	change := 0.0
	for i, output := range r.rerun(row, values) {
		change += r.factors[i] * (output - base[i])
	}
	return change / (values[index] - original)
}

// choose returns count different indices below size, starting with the given ones.
func choose(size, count int, first []int) []int {
	chosen, random := slices.Compact(first), rand.New(rand.NewPCG(uint64(size), 0))
	for len(chosen) < count {
		if index := random.IntN(size); !slices.Contains(chosen, index) {
			chosen = append(chosen, index)
		}
	}
	return chosen
}

// inParallel calls work for each number below count, on all cores.
func inParallel(count int, work func(int)) {
	var next atomic.Int64
	var done sync.WaitGroup
	for range min(count, runtime.GOMAXPROCS(0)) {
		done.Go(func() {
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	done.Wait()
}
