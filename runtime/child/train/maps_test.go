package train

import (
	"math"
	"slices"
	"testing"

	"kiln/runtime/data"
)

func mapObjective(loss string, channels int, smoothing float32, weights []float64) *objective {
	return &objective{
		loss: losses[loss], softmax: loss == crossEntropyName, binary: loss == binaryName, logits: true,
		outputs: channels, channels: channels, smoothing: smoothing, classWeights: weights,
	}
}

func TestAMapsLossIsTheMeanOfItsPositions(t *testing.T) {
	const channels, positions = 3, 4
	output := []float32{0.5, -1, 90, 0, 2, 1.5, -90, 0, 0.25, -0.75, 3, 1e-3}
	target := []float32{1, 0.25, 0, 0, 0, 0.75, 1, 0, 0, 0, 0, 1}
	for name, o := range map[string]*objective{
		"plain":    mapObjective(crossEntropyName, channels, 0, nil),
		"weighted": mapObjective(crossEntropyName, channels, 0.1, []float64{1, 3, 0.5}),
		"binary":   mapObjective(binaryName, channels, 0.1, nil),
	} {
		gradient := slices.Clone(target)
		got, want := o.ofMap(output, gradient, 2), outcome{odds: 1}
		for i := range positions {
			column := func(values []float32) []float32 {
				return []float32{values[i], values[positions+i], values[2*positions+i]}
			}
			slopes := column(target)
			one := o.ofValues(column(output), slopes, 2.0/positions)
			want.loss, want.score = want.loss+one.loss/positions, want.score+one.score/positions
			if !slices.EqualFunc(column(gradient), slopes, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-6 }) {
				t.Errorf("%s: the gradient at %d is %v, want %v", name, i, column(gradient), slopes)
			}
		}
		if !(math.Abs(got.loss/want.loss-1)+math.Abs(got.score-want.score) < 1e-6) {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestClassWeightsDivideAMapsLossAsPyTorchsDo(t *testing.T) {
	job := Job{Options: data.Options{Loss: crossEntropyName, Outputs: 6, MapShape: []int{3, 2}}, ClassWeights: []float64{1, 3, 0.5}}
	set := &data.Set{Samples: noInputs{}, Len: 1, Encoding: &data.Encoding{}}
	if err := set.SetMaps(data.Floats{Values: []float32{2, 1}}, true, job.Options); err != nil {
		t.Fatal(err)
	}
	o, err := newObjective(&job, set, []int32{0})
	if err != nil {
		t.Fatal(err)
	}
	b := newBatch(set, o, 1)
	b.load([]int32{0})
	b.Loss(0, []float32{0.5, 1.5, -1, 0.25, 2, -0.75}, make([]float32, 6))
	var sum tally
	if sum.add(b); math.Abs(sum.score(false).Loss-1.3893353) > 1e-6 {
		t.Errorf("got %+v", sum.score(false))
	}
}

func BenchmarkMapLoss(b *testing.B) {
	const channels, positions = 8, 128 * 128
	output, gradient := make([]float32, channels*positions), make([]float32, channels*positions)
	for i := range output {
		output[i] = float32(3 * math.Sin(float64(i/50)))
	}
	for _, loss := range []string{crossEntropyName, binaryName} {
		b.Run(loss, func(b *testing.B) {
			for o := mapObjective(loss, channels, 0, nil); b.Loop(); {
				clear(gradient)
				for i := range positions {
					gradient[i] = 1
				}
				o.ofMap(output, gradient, 1)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(output)), "ns/value")
		})
	}
}
