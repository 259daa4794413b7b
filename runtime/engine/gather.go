package engine

import "math"

// These steps are left to Go because their addresses depend on the data.

// Channels returns those of one position of a sample of the current chunk.
func (f *Frame) Channels(v *View, sample, row, column int) []float32 {
	return f.Sample(v, sample)[row*v.Stride[1]+column*v.Stride[2]:][:v.Size[2]]
}

// EachIndex calls visit for each row of each sample, with each place in a list of indices and the
// column that it names among so many. That is -1 if it names none.
func (f *Frame) EachIndex(indices *View, rows, columns int, fromEnd bool, visit func(sample, row, place, column int)) {
	for sample := range f.Samples {
		list := f.Sample(indices, sample)
		for place := range indices.Size[2] {
			index := list[place*indices.Stride[3]]
			if fromEnd && index < 0 {
				index += float32(columns)
			}
			column := -1
			if index >= 0 && index < float32(columns) && index == float32(int(index)) {
				column = int(index)
			}
			for row := range rows {
				visit(sample, row, place, column)
			}
		}
	}
}

// Gather copies the columns of a table that some indices name. An index that names
// none gives NaN, or zeros if it stands for a one-hot vector.
func (f *Frame) Gather(to, table, indices View, oneHot bool) {
	missing := float32(math.NaN())
	if oneHot {
		missing = 0
	}
	f.EachIndex(&indices, table.Size[0], table.Size[1], !oneHot, func(sample, row, place, column int) {
		dst := f.Channels(&to, sample, row, place)
		if column >= 0 {
			copy(dst, f.Channels(&table, sample, row, column))
			return
		}
		for i := range dst {
			dst[i] = missing
		}
	})
}
