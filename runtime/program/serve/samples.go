package serve

import (
	"errors"
	"fmt"
)

// samples passes each sample of a request to visit.
type samples func(visit func(sample []float32) error) error

// bytesPerOutput covers one sample's prediction, and its text on the way to a buffer.
const bytesPerOutput = 64

func (x *exchange) samplesOf(files [][]byte) samples {
	return func(visit func([]float32) error) error {
		for i, file := range files {
			if err := x.decode(file, visit); err != nil {
				if len(files) > 1 {
					return fmt.Errorf("file %d: %w", i+1, err)
				}
				return err
			}
		}
		return nil
	}
}

func (x *exchange) decode(file []byte, visit func([]float32) error) error {
	bytes := x.server.files.Memory(file)
	if err := x.take(bytes); err != nil {
		return err
	}
	defer x.account.give(bytes)
	return x.server.files.Decode(file, visit)
}

// forward runs a request's samples through the network, within the limits.
func (x *exchange) forward(each samples, emit func(output []float32) error) error {
	m := x.server.model
	if err := x.take(bytesPerOutput * int64(m.OutputSize())); err != nil {
		return err
	}
	queue := m.NewQueue(emit)
	count := 0
	err := each(func(sample []float32) error {
		count++
		if err := x.admit(count, m.QueueBytes(count)-m.QueueBytes(count-1)); err != nil {
			return err
		}
		return queue.Add(sample)
	})
	if err != nil {
		return err
	}
	if count == 0 {
		return errors.New("the request holds no samples")
	}
	x.server.metrics.samples.Add(count)
	return queue.Flush()
}
