package quantize

import (
	"math"
	"slices"

	"kiln/runtime/model"
	"kiln/runtime/model/score"
	"kiln/spec"
)

// measurement is how a network does on some samples: its score or, if they have no labels, its outputs.
type measurement struct {
	score.Result
	outputs []outputValues
}

// outputValues is what one output holds for each sample.
type outputValues struct {
	samples     [][]float32
	isEmbedding bool // its users compare whole vectors by their cosine
}

// lossFrom returns what was lost since an earlier measurement: as Loss counts it, or in hundredths of the cosine.
func (m measurement) lossFrom(before measurement) float64 {
	if m.outputs == nil {
		return Loss(before.Result, m.Result)
	}
	return cosineLoss(m.cosineTo(before))
}

func cosineLoss(cosine float64) float64 { return 100 * (1 - cosine) }

// cosineTo returns that of the output that has changed most.
func (m measurement) cosineTo(before measurement) float64 {
	lowest := math.Inf(1)
	for i, output := range m.outputs {
		lowest = min(lowest, similarity(output.samples, before.outputs[i]))
	}
	return lowest
}

// measureOutputs runs some records.
func measureOutputs(engine model.Engine, net *spec.Network, inputs []float32, readsText bool) (m measurement, err error) {
	m.Samples = len(inputs) / net.InputSize()
	records := make([]float32, m.Samples*net.OutputSize())
	err = engine.Forward(records, inputs)
	m.outputs = judgedOutputs(net, records, readsText)
	return m, err
}

// judgedOutputs returns the main output of some records, and any others of floats.
func judgedOutputs(net *spec.Network, records []float32, readsText bool) (outputs []outputValues) {
	for i, output := range net.Outputs {
		isMain := output == net.MainOutput()
		if output.Type.Whole() && !isMain {
			continue
		}
		values, first := outputValues{isEmbedding: readsText && isMain}, spec.SizeOf(net.Outputs[:i])
		for record := range slices.Chunk(records, net.OutputSize()) {
			values.samples = append(values.samples, record[first:][:output.Layer.Shape.Size()])
		}
		outputs = append(outputs, values)
	}
	return outputs
}

// worstError returns the largest of the outputs' errors, each as a share of what its cosine is taken of.
func worstError(got, want []outputValues) (worst float64) {
	for i, output := range want {
		centre := meanOf(output.samples)
		if !output.isJudgedAbout(centre) {
			clear(centre)
		}
		worst = max(worst, relativeError(about(centre, got[i].samples), about(centre, output.samples)))
	}
	return worst
}

// fewValues is the size below which a sample's values are separate quantities, and not a vector or a picture.
const fewValues = 16

// isJudgedAbout reports whether what matters is how the samples differ from their mean.
func (o outputValues) isJudgedAbout(mean []float64) bool {
	if o.isEmbedding && len(mean) >= fewValues {
		return false
	}
	return slices.ContainsFunc(about(mean, o.samples), func(x float32) bool { return math.Abs(float64(x)) > 0 })
}

// similarity returns the lower of two cosines: the samples' mean one, and that of all their values together,
// each about its mean. The first says little of a few values, or of any that share a large offset.
func similarity(got [][]float32, want outputValues) float64 {
	var mean float64
	for i, sample := range want.samples {
		mean += cosine(got[i], sample) / float64(len(got))
	}
	centre := meanOf(want.samples)
	if !want.isJudgedAbout(centre) {
		return mean
	}
	together := cosine(about(centre, got), about(centre, want.samples))
	if len(centre) < fewValues {
		return together
	}
	return min(mean, together)
}

// meanOf is exact for a value that all the samples share.
func meanOf(samples [][]float32) []float64 {
	mean := make([]float64, len(samples[0]))
	for _, values := range samples {
		for i, x := range values {
			mean[i] += float64(x)
		}
	}
	for i := range mean {
		mean[i] /= float64(len(samples))
	}
	return mean
}

func about(centre []float64, samples [][]float32) []float32 {
	all := slices.Concat(samples...)
	for i, x := range all {
		all[i] = float32(float64(x) - centre[i%len(centre)])
	}
	return all
}

// cosine leaves out the values that were not finite in float32. It is 0 if int8 made another so.
func cosine(got, want []float32) float64 {
	var product, gotSquares, wantSquares float64
	for i, w := range want {
		if a, b := float64(got[i]), float64(w); math.Abs(b) <= math.MaxFloat32 {
			product, gotSquares, wantSquares = product+a*b, gotSquares+a*a, wantSquares+b*b
		}
	}
	switch lengths := math.Sqrt(gotSquares * wantSquares); {
	case gotSquares+wantSquares == 0:
		return 1
	case lengths > 0 && !math.IsInf(lengths, 0):
		return product / lengths
	}
	return 0
}
