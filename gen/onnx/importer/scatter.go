package importer

import (
	"slices"

	"kiln/gen/onnx/tensor"
)

// scatterND is how exporters write an assignment to a slice. It becomes a choice among the old values and the new.
func scatterND(n *node) value {
	if n.text("reduction", "none") != "none" {
		tensor.Fail("kiln has it only without a reduction")
	}
	indices, x, updates := n.constant(1), n.input(0), n.input(2)
	shape, listed := shapeOf(x), len(indices.Shape)-1
	if listed < 0 || indices.Shape[listed] < 1 || indices.Shape[listed] > len(shape) ||
		!slices.Equal(shapeOf(updates), slices.Concat(indices.Shape[:listed], shape[indices.Shape[listed]:])) {
		tensor.Fail("the indices %v and the updates %v do not fit the shape %v", indices.Shape, shapeOf(updates), shape)
	}
	depth := indices.Shape[listed]
	if axis, positions := sliceOf(indices, shape); positions != nil {
		twinAxis, twins := axis, positions
		if indices.ForTwo != nil || batchOf(x).axis != 0 {
			twinAxis, twins = sliceOf(forTwo(indices).(tensor.Tensor), shapeForTwo(x))
		}
		if twinAxis == axis && slices.Equal(twins, positions) {
			return n.taken(n.joined(axis, x, updates), axis, replaced(shape[axis], positions))
		}
	}
	if indices.ForTwo != nil && (varies(x) || varies(updates)) {
		tensor.Fail(countsSamples)
	}
	rows := replaced(tensor.Size(shape[:depth]), rowsOf(indices, shape, 0))
	return n.gatheredFlat(n.joined(0, n.flattened(x, depth), n.flattened(updates, listed)), 1, rows, shape)
}

// replaced lists where each position of an axis is found once its updates are joined to it.
func replaced(length int, updated []int) []int {
	positions := tensor.Range(0, length)
	for i, position := range updated {
		positions[position] = length + i
	}
	return positions
}

// sliceOf recognises indices that name some positions of their last axis, at all those of the axes before it.
func sliceOf(indices tensor.Tensor, shape []int) (axis int, positions []int) {
	axis = len(indices.Shape) - 2
	if axis < 0 || axis >= len(shape) || indices.Shape[axis+1] != axis+1 || len(indices.Data) == 0 || !slices.Equal(indices.Shape[:axis], shape[:axis]) {
		return 0, nil
	}
	rows, count := rowsOf(indices, shape, 0), indices.Shape[axis]
	for i, row := range rows {
		if row != i/count*shape[axis]+rows[i%count] || rows[i%count] >= shape[axis] {
			return 0, nil
		}
	}
	return axis, rows[:count]
}
