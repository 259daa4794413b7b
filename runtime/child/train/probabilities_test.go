package train

import (
	"math"
	"testing"

	"kiln/runtime/data"
)

func TestProbabilitiesAreNotSquashedAgain(t *testing.T) {
	for name, c := range map[string]struct {
		loss           string
		class          int32
		output, slopes []float32
		want, hit      float64
	}{
		"one of several": {crossEntropyName, 1, []float32{0.2, 0.8, 0}, []float32{0, -1.25, 0}, -math.Log(0.8), 1},
		"no":             {binaryName, 0, []float32{0.2}, []float32{1.25}, -math.Log(0.8), 1},
		"yes":            {binaryName, 1, []float32{0.25}, []float32{-4}, -math.Log(0.25), 0},
		"sure and wrong": {binaryName, 0, []float32{1}, []float32{1 / leastProbability}, -math.Log(leastProbability), 0},
	} {
		job := &Job{Probabilities: true, Options: data.Options{Loss: c.loss, Outputs: len(c.output)}}
		o, err := newObjective(job, &data.Set{Labels: []int32{c.class}, Encoding: &data.Encoding{}}, nil)
		if err != nil {
			t.Fatal(err)
		}
		gradient := make([]float32, len(c.output))
		if got := o.ofClass(c.class, c.output, gradient, 1); !(math.Abs(got.loss+math.Log(got.odds)-c.want) < 1e-6) || got.score != c.hit {
			t.Errorf("%s: got %+v, want the loss %g and the score %g", name, got, c.want, c.hit)
		}
		for i, want := range c.slopes {
			if !(math.Abs(float64(gradient[i]-want)) <= 1e-6*math.Abs(float64(want))) {
				t.Errorf("%s: got the gradient %v, want %v", name, gradient, c.slopes)
			}
		}
	}
}
