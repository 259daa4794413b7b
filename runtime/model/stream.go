package model

import (
	"fmt"

	"kiln/runtime/data"
)

// Reply is what becomes of one sample: a prediction, or an error that names the sample.
type Reply struct {
	Name string
	Prediction
	Output []float32 // the last layer's values; valid only while the reply is being emitted
	Err    error
}

// Record returns the reply's JSON form, without its name.
func (r Reply) Record(top int) Record {
	if r.Err != nil {
		return Record{Error: r.Err.Error()}
	}
	return r.Prediction.Record(top)
}

// Stream gives exactly one reply to each sample, in order, so that a sample
// that fails never shifts the answers after it.
type Stream struct {
	Samples, Failures int // replied to so far

	queue   *Queue
	emit    func(Reply) error
	waiting []data.Sample // without their values
	next    int           // the first of those that has had no reply
}

// NewStream returns a stream that passes its replies to emit.
func (m *Model) NewStream(emit func(Reply) error) *Stream {
	s := &Stream{emit: emit}
	s.queue = m.NewQueue(func(output []float32) error {
		sample := s.waiting[s.next]
		reply := Reply{Name: sample.Name, Output: output}
		if reply.Prediction, reply.Err = m.Interpret(output); reply.Err != nil {
			reply.Err = fmt.Errorf("%s: %w", s.nameOf(sample), reply.Err)
		}
		reply.Unusual = sample.Unusual
		return s.reply(reply)
	})
	return s
}

func (s *Stream) nameOf(sample data.Sample) string {
	if sample.Name == "" {
		return fmt.Sprint("sample ", s.Samples+1)
	}
	return sample.Name
}

// Add copies one sample into the stream. Its error is not the sample's, but the engine's or emit's.
func (s *Stream) Add(sample data.Sample) error {
	values := sample.Values
	sample.Values = nil
	s.waiting = append(s.waiting, sample)
	switch {
	case sample.Err == nil:
		return s.queue.Add(values)
	case len(s.waiting) == 1:
		return s.reply(Reply{Name: sample.Name, Err: sample.Err})
	case len(s.waiting) > 2*batchSamples:
		return s.Flush()
	}
	return nil
}

// Flush replies to the samples that are waiting.
func (s *Stream) Flush() error { return s.queue.Flush() }

// reply answers the next sample, and the failed ones that were waiting behind it.
func (s *Stream) reply(r Reply) error {
	for {
		if s.Samples++; r.Err != nil {
			s.Failures++
		}
		if err := s.emit(r); err != nil {
			return err
		}
		if s.next++; s.next == len(s.waiting) {
			s.waiting, s.next = s.waiting[:0], 0
			return nil
		}
		sample := s.waiting[s.next]
		if sample.Err == nil {
			return nil
		}
		r = Reply{Name: sample.Name, Err: sample.Err}
	}
}

// PredictEach returns a prediction for each sample that read yields. One that
// fails gets the zero Prediction, and the error is the first such one's.
func (m *Model) PredictEach(read func(yield func(data.Sample) error) error) ([]Prediction, error) {
	var predictions []Prediction
	var first error
	s := m.NewStream(func(r Reply) error {
		if predictions = append(predictions, r.Prediction); first == nil {
			first = r.Err
		}
		return nil
	})
	if err := read(s.Add); err != nil {
		return nil, err
	}
	if err := s.Flush(); err != nil {
		return nil, err
	}
	if s.Failures > 1 {
		first = fmt.Errorf("%w (and %d more)", first, s.Failures-1)
	}
	return predictions, first
}
