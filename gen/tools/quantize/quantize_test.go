package quantize

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"kiln/runtime/child/calibrate"
	"kiln/runtime/model/score"
)

func scaleOf(values []float32, steps int) float32 {
	var histogram calibrate.Histogram
	histogram.Add(values)
	return inputScale(&histogram, steps)
}

func TestTheRangeHasTheLeastError(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, draw := range map[string]func() float64{
		"uniform":      random.Float64,
		"normal":       random.NormFloat64,
		"heavy-tailed": func() float64 { return 1e6 * random.ExpFloat64() },
		"sparse":       func() float64 { return 1e-9 * max(0, random.NormFloat64()-1) },
	} {
		values := make([]float32, 200_000)
		for i := range values {
			values[i] = float32(draw())
		}
		squaredError := func(scale float64) (sum float64) {
			for _, x := range values {
				miss := float64(x) - scale*math.RoundToEven(min(max(float64(x)/scale, -127), 127))
				sum += miss * miss
			}
			return sum
		}
		got, widest := squaredError(float64(scaleOf(values, 127))), float64(max(slices.Max(values), -slices.Min(values)))/127
		for share := 0.5; share < 1.05; share += 0.05 {
			if other := squaredError(share * widest); got > 1.03*other {
				t.Errorf("%s: an error of %.3g, but %.2f of the largest value gives %.3g", name, got, share, other)
			}
		}
	}
}

func TestValuesThatSayNothingOfTheRange(t *testing.T) {
	nothing := []float32{0, 1e-42, float32(math.NaN()), float32(math.Inf(-1))}
	if got := scaleOf(nothing, 255); got != 1./255 {
		t.Errorf("alone, they give a scale of %g", got)
	}
	if got := scaleOf(append(nothing, -510), 255); got != 2 {
		t.Errorf("beside -510, they give a scale of %g", got)
	}
}

func TestAsFewLayersAsPossibleAreKeptInFloat32(t *testing.T) {
	for want, losses := range map[int][]float64{0: {0.5, 0, 0}, 2: {9, 3, 0.1, 0}, 1: {math.Inf(1), 2, 3}} {
		got, err := countHarmful(len(losses), 0.5, func(kept int) (float64, error) { return losses[kept], nil })
		if got != want || err != nil {
			t.Errorf("%v: kept %d, want %d (%v)", losses, got, want, err)
		}
	}
}

func TestLoss(t *testing.T) {
	accuracy := func(x float64) score.Result { return score.Result{Classification: &score.Classification{Accuracy: x}} }
	rmse := func(x float64) score.Result {
		return score.Result{Regression: &score.Regression{Errors: score.Errors{RMSE: x}}}
	}
	for want, r := range map[string]Result{
		"loses 1.00 points":         {Before: accuracy(0.93), After: accuracy(0.92)},
		"gains 0.50 points":         {Before: accuracy(0.5), After: accuracy(0.505)},
		"raises the RMSE by 25.00%": {Before: rmse(4), After: rmse(5)},
		"raises the RMSE by 0.00%":  {Before: rmse(0), After: rmse(0)},
	} {
		if got := r.Change(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if loss := Loss(accuracy(0.93), accuracy(0.92)); loss != 1 {
		t.Errorf("one sample of 100 is %v points", loss)
	}
}

func TestARareClassCountsBeyondChance(t *testing.T) {
	// Of 10,000 samples 25 are rare, so chance allows their F1 score to fall by a fifth.
	detected := func(found, falseAlarms float64) score.Result {
		rare := score.Class{Label: "rare", Samples: 25, Recall: new(found / 25)}
		if found+falseAlarms > 0 {
			rare.Precision = new(found / (found + falseAlarms))
		}
		cleared := 9975 - falseAlarms
		common := score.Class{Label: "common", Samples: 9975, Recall: new(cleared / 9975), Precision: new(cleared / (cleared + 25 - found))}
		return score.Result{Classification: &score.Classification{Accuracy: (found + cleared) / 1e4, Classes: []score.Class{common, rare, {Label: "absent"}}}}
	}
	for want, after := range map[string]score.Result{
		`loses 40.00 points of the classes' mean F1 score, most in "rare"`: detected(0, 0),
		`loses 15.00 points of the classes' mean F1 score, most in "rare"`: detected(25, 50),
		"loses 0.03 points": detected(23, 1),
	} {
		if got := (&Result{Before: detected(25, 0), After: after}).Change(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnOutlyingChannelIsEvenedOut(t *testing.T) {
	// The second channel is 50 times the others, and its weights a fiftieth. The last never fired.
	scales := channelScales([]float32{4, 200, 4, 0}, []float32{1, 0.02, -1, 1, 0.5, 0.01, 0.5, 0.5})
	for c, want := range []float64{2, 100, 2, 2} {
		if math.Abs(float64(scales[c])-want) > 1e-4 {
			t.Errorf("got %v", scales)
		}
	}
}

func TestSimilarity(t *testing.T) {
	vector := func(first, second float32) []float32 { return append(make([]float32, 14), first, second) }
	nan := float32(math.NaN())
	rising, falling := [][]float32{vector(1e5, -1), vector(1e5, 1)}, [][]float32{vector(1e5, 1), vector(1e5, -1)}
	for name, c := range map[string]struct {
		got, want   [][]float32
		isEmbedding bool
		cosine      float64
	}{
		"the mean of the samples'":    {[][]float32{vector(3, 4), vector(0, 1)}, [][]float32{vector(1, 0), vector(0, 9)}, true, 0.8},
		"scores in the wrong order":   {[][]float32{{101}, {99}}, [][]float32{{99}, {101}}, true, -1},
		"the same beside an offset":   {rising, falling, false, -1},
		"embeddings that are so near": {rising, falling, true, 1},
		"samples that are all alike":  {slices.Repeat([][]float32{vector(3, 4)}, 3), slices.Repeat([][]float32{vector(0.1, 0)}, 3), false, 0.6},
		"a NaN that float32 has too":  {[][]float32{vector(nan, 1)}, [][]float32{vector(nan, 1)}, false, 1},
		"a new NaN":                   {[][]float32{vector(nan, 1)}, [][]float32{vector(1, 1)}, false, 0},
	} {
		if got := similarity(c.got, outputValues{c.want, c.isEmbedding}); !(math.Abs(got-c.cosine) < 1e-9) {
			t.Errorf("%s: got %v, want %v", name, got, c.cosine)
		}
	}
}
