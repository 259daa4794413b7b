package train

import (
	"slices"

	"kiln/runtime/data"
	"kiln/runtime/engine"
	measure "kiln/runtime/model/score"
	"kiln/runtime/weights"
)

// Evaluation goes in chunks that stay in the cache, yet give every worker some samples.
const (
	chunkValues                 = 1 << 18
	smallestChunk, largestChunk = 16, 1024
)

// judge scores a model without augmentation or dropout.
type judge struct {
	objective *objective
	ensemble  *ensemble
	forward   func(outputs []float32, samples []int32) error // writes every member's
	ranking   *measure.Ranking                               // gathers the answers to a question of two classes; may be nil
}

func (j *judge) score(set *data.Set, samples []int32) (Score, error) {
	out := j.objective.outputs
	record := out * j.ensemble.members
	size := min(max(chunkValues/max(set.Encoding.Size(), record), smallestChunk), largestChunk, len(samples))
	outputs, answer, unused := make([]float32, size*record), make([]float32, out), make([]float32, out)
	chunk := newBatch(set, j.objective, size)
	var sum tally
	for samples := range slices.Chunk(samples, size) {
		chunk.load(samples)
		if err := j.forward(outputs[:len(samples)*record], samples); err != nil {
			return Score{}, err
		}
		for i, sample := range samples {
			j.ensemble.answer(answer, sample, outputs[i*record:])
			chunk.Loss(i, answer, unused)
			if j.ranking != nil {
				j.ranking.Add(margin(answer), chunk.classes[i] == 1)
			}
		}
		sum.add(chunk)
	}
	return sum.score(j.objective.regression), nil
}

// margin grows with the probability of the second of two classes.
func margin(output []float32) float32 {
	if len(output) == 1 {
		return output[0]
	}
	return output[1] - output[0]
}

// judgeOf returns the judge of some weights, on the held-out samples of the training set or on any of another.
func (r *run) judgeOf(tensors weights.Tensors, set *data.Set) (j *judge, err error) {
	if r.predictor == nil {
		r.predictor, err = engine.NewPredictor(r.predictPrograms, tensors, r.options)
	} else {
		err = r.predictor.Load(tensors)
	}
	var inputs []float32
	j = &judge{objective: r.objective, ensemble: r.ensemble, forward: func(outputs []float32, samples []int32) error {
		in := set.Encoding.Size()
		inputs = slices.Grow(inputs[:0], len(samples)*in)[:len(samples)*in]
		for i, sample := range samples {
			set.Sample(int(sample), inputs[i*in:][:in])
		}
		return r.predictor.Forward(outputs, inputs)
	}}
	if set != r.set {
		j.ensemble = r.ensemble.whole()
	}
	return j, err
}

// validate scores weights on the held-out samples.
func (r *run) validate(tensors weights.Tensors) (Score, error) {
	j, err := r.judgeOf(tensors, r.set)
	if err != nil {
		return Score{}, err
	}
	return j.score(r.set, r.heldOut)
}

// assess scores weights beside the baselines. It returns nil if there are no samples.
func (r *run) assess(tensors weights.Tensors, linear *linearModels, set *data.Set, samples []int32) (*Test, error) {
	if len(samples) == 0 {
		return nil, nil
	}
	j, err := r.judgeOf(tensors, set)
	if err != nil {
		return nil, err
	}
	if set.Labels != nil && r.job.Options.ClassCount() == 2 {
		j.ranking = new(measure.Ranking)
	}
	test := &Test{Samples: len(samples), Linear: linear.score(set, samples, set == r.set)}
	if test.Score, err = j.score(set, samples); j.ranking != nil {
		test.AUC = j.ranking.AUC()
	}
	if r.objective.regression {
		test.Baseline = &Score{RMSE: set.Baseline(samples)}
	} else if set.Labels != nil || set.Maps != nil {
		test.Baseline = &Score{Accuracy: set.Baseline(samples)}
	}
	return test, err
}
