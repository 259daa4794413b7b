package model

// QueueBytes bounds the memory of a Queue that has been given some samples.
func (m *Model) QueueBytes(samples int) int64 {
	batch := min(samples, batchSamples, batchValues/m.inputSize+1)
	return 4 * int64(batch) * int64(2*m.inputSize+m.outputSize) // the inputs are moved as they grow
}
