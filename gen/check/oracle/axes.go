package oracle

import (
	"slices"

	"kiln/spec"
)

// eachLine visits each run of a batch's values along an axis, with their indices.
// The runs come in the order that the values have once that axis is gone.
func eachLine(shape spec.Shape, axis, values int, visit func(line int, indices []int)) {
	indices := make([]int, shape[axis])
	for line := range values / len(indices) {
		for position := range indices {
			indices[position] = onLine(shape, axis, line, position)
		}
		visit(line, indices)
	}
}

// onLine returns the index in a batch of one position of a run along an axis.
func onLine(shape spec.Shape, axis, line, position int) int {
	inner := shape[axis+1:].Size()
	return (line/inner*shape[axis]+position)*inner + line%inner
}

// repeating returns a function from an index in a batch of the large shape to the
// index of the value that is repeated there, in a batch of the small one.
func repeating(small, large spec.Shape) func(int) int {
	if small.Size() == large.Size() {
		return func(i int) int { return i }
	}
	return func(i int) int {
		index, stride := 0, 1
		for axis, size := range slices.Backward(large) {
			if small.Along(axis) > 1 {
				index, stride = index+i%size*stride, stride*size
			}
			i /= size
		}
		return i*stride + index
	}
}

// pixels returns the number of values in one channel.
func pixels(s spec.Shape) int { return s[1:].Size() }

// channelOf returns a function from an index in a batch to its channel.
func channelOf(s spec.Shape) func(int) int {
	channels, size := s[0], pixels(s)
	return func(i int) int { return i / size % channels }
}
