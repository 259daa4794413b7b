package train

import (
	"slices"

	"kiln/runtime/data"
	"kiln/runtime/engine"
	"kiln/runtime/weights"
)

// Evaluation goes in chunks that stay in the cache, yet give every worker some samples.
const (
	chunkValues                 = 1 << 18
	smallestChunk, largestChunk = 16, 1024
)

// evaluate scores weights on samples of a set, without augmentation or dropout.
func (r *run) evaluate(tensors weights.Tensors, set *data.Set, samples []int32) (Score, error) {
	var err error
	if r.predictor == nil {
		r.predictor, err = engine.NewPredictor(r.predictPrograms, tensors, engine.Options{})
	} else {
		err = r.predictor.Load(tensors)
	}
	if err != nil {
		return Score{}, err
	}
	in, out := set.Encoding.Size(), r.objective.outputs
	size := min(max(chunkValues/max(in, out), smallestChunk), largestChunk, len(samples))
	inputs, outputs, unused := make([]float32, size*in), make([]float32, size*out), make([]float32, out)
	chunk := newBatch(set, r.objective, size)
	var sum tally
	for samples := range slices.Chunk(samples, size) {
		chunk.load(samples)
		for i, sample := range samples {
			set.Sample(int(sample), inputs[i*in:][:in])
		}
		if err := r.predictor.Forward(outputs[:len(samples)*out], inputs[:len(samples)*in]); err != nil {
			return Score{}, err
		}
		for i := range samples {
			chunk.Loss(i, outputs[i*out:][:out], unused)
		}
		sum.add(chunk)
	}
	return sum.score(r.objective.regression), nil
}

// assess is evaluate, beside the baseline. It returns nil if there are no samples.
func (r *run) assess(tensors weights.Tensors, set *data.Set, samples []int32) (*Test, error) {
	if len(samples) == 0 {
		return nil, nil
	}
	score, err := r.evaluate(tensors, set, samples)
	test := &Test{Score: score, Samples: len(samples)}
	if r.objective.regression {
		test.Baseline = &Score{RMSE: set.Baseline(samples)}
	} else if set.Labels != nil || set.Maps != nil {
		test.Baseline = &Score{Accuracy: set.Baseline(samples)}
	}
	return test, err
}
