package learn

import (
	"math"
	"slices"

	"kiln/runtime/engine"
)

// Tap returns a value that the program keeps from the last step: for each
// sample, in the order channel, row, column. It is nil if there is none.
// A ragged one has the maximum length, with zeros past its own.
func (t *Trainer) Tap(name string) []float32 {
	v, ok := t.program.Taps[name]
	if !ok {
		return nil
	}
	f := t.frames[0]
	f.SeekAll(t.update.Samples)
	var values []float32
	for i := range f.Samples {
		columns := f.Sequence(&v, i)
		for c := range v.Size[2] {
			for y := range v.Size[0] {
				for x := range columns.Length {
					values = append(values, columns.Memory[y*v.Stride[1]+x*columns.Pitch+c*v.Stride[3]])
				}
				if v.Ragged {
					values = append(values, make([]float32, t.program.MaxLength-columns.Length)...)
				}
			}
		}
	}
	return values
}

// FirstNonFinite returns the first layer whose result for a batch holds a NaN
// or an infinity, or "" if none does. It leaves the trainer as it was.
func (t *Trainer) FirstNonFinite(batch Batch, update Update) (layer string) {
	saved := slices.Clone(t.memory())
	defer copy(t.memory(), saved)
	defer t.Observe(t.observe)
	t.Observe(func(step *engine.Step, f *engine.Frame, part int) {
		step.Run(f, part)
		if layer != "" || part < step.Parts-1 {
			return
		}
		f.EachPosition(step.Result, func(_ int, channels []float32) {
			if slices.ContainsFunc(channels, func(x float32) bool { return math.IsNaN(float64(x - x)) }) {
				layer = step.Layer
			}
		})
	})
	t.begin(batch, update)
	for i := range t.phases {
		for task := range t.phases[i].tasks() {
			t.phases[i].RunTask(0, task, min(task+1, t.phases[i].tasks()-1))
		}
	}
	return layer
}
