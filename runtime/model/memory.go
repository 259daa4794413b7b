package model

// QueueBytes bounds the memory of a Queue that has been given some samples, of any sizes.
func (m *Model) QueueBytes(samples int) (most int64) {
	for _, size := range m.sizes {
		batch := min(samples, size.batchLimit())
		most = max(most, 4*int64(batch)*int64(2*size.inputSize+size.resultSize)) // the inputs are moved as they grow
	}
	return most
}
