package model

import (
	"slices"

	"kiln/runtime/data"
)

// Queue gathers samples that arrive one by one into batches, which run faster.
type Queue struct {
	model           *Model
	emit            func(result []float32, length int) error // a record of every output, cut to any length
	inputs, outputs []float32
	positions       int // of those inputs, if they are ragged
}

// A batch ends at any of these limits, so that large samples do not pile up, nor long ones keep a caller who has given up.
const (
	batchSamples   = 256
	batchValues    = 4 << 20
	batchPositions = 4096
)

func (m *Model) batchLimit() int {
	return min(batchSamples, (batchValues-1)/max(m.inputSize, m.resultSize)+1)
}

// NewQueue returns a queue that passes each sample's main output to emit, in order.
// An output is valid only during that call.
func (m *Model) NewQueue(emit func(output []float32) error) *Queue {
	return &Queue{model: m, emit: func(result []float32, length int) error { return emit(m.about.at(length).main(result)) }}
}

// Add copies one sample into the queue, and runs the batch if that fills it.
func (q *Queue) Add(sample []float32) error {
	if err := q.model.checkOne(sample); err != nil {
		return err
	}
	if len(q.inputs) == cap(q.inputs) { // append alone would copy a batch four times over
		q.inputs = slices.Grow(q.inputs, max(len(sample), min(len(q.inputs), q.model.batchLimit()*len(sample)-len(q.inputs))))
	}
	q.inputs = append(q.inputs, sample...)
	if q.model.ragged() {
		q.positions += data.LengthOf(sample)
	}
	if len(q.inputs) < q.model.batchLimit()*len(sample) && q.positions < batchPositions {
		return nil
	}
	return q.Flush()
}

// Flush runs the samples that are waiting.
func (q *Queue) Flush() error {
	inputs := q.inputs
	if len(inputs) == 0 {
		return nil
	}
	q.inputs, q.positions = inputs[:0], 0
	size := len(inputs) / q.model.inputSize * q.model.resultSize
	q.outputs = slices.Grow(q.outputs[:0], size)[:size]
	if err := q.model.Engine.Forward(q.outputs, inputs); err != nil {
		return err
	}
	for output := range slices.Chunk(q.outputs, q.model.resultSize) {
		length := q.model.lengthOf(inputs[:q.model.inputSize])
		inputs = inputs[q.model.inputSize:]
		if err := q.emit(cut(q.model.about.Outputs, output, length), length); err != nil {
			return err
		}
	}
	return nil
}
