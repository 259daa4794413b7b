package learn

import "kiln/runtime/engine"

// These are the gradients of steps that move values by index, or along ragged samples.

func add(total, values []float32) {
	for i, x := range values[:len(total)] {
		total[i] += x
	}
}

func clearAll(f *engine.Frame, v engine.View) {
	f.EachPosition(v, func(_ int, channels []float32) { clear(channels) })
}

// Scatter is the gradient of Gather.
func Scatter(f *engine.Frame, table, from, indices engine.View) {
	clearAll(f, table)
	f.EachIndex(&indices, table.Size[0], table.Size[1], true, func(sample, row, place, column int) {
		if column >= 0 {
			add(f.Channels(&table, sample, row, column), f.Channels(&from, sample, row, place))
		}
	})
}

// LookUpGradient adds the whole batch's gradients to the columns that they came from, in order. Each part has some of the columns.
func LookUpGradient(f *engine.Frame, table, from, indices engine.View, parts, part int) {
	f.EachIndex(&indices, 1, table.Size[1], false, func(sample, _, place, column int) {
		if column >= 0 && column%parts == part {
			add(f.Channels(&table, 0, 0, column), f.Channels(&from, sample, 0, place))
		}
	})
}

// NeighboursGradient adds each tap's gradient to that of the position which it read.
func NeighboursGradient(f *engine.Frame, to, from engine.View, before, dilation int) {
	clearAll(f, to)
	f.EachCell(&from, func(_, _, tap, first, count int) {
		for i := range count {
			if other := i - before + tap*dilation; other >= 0 && other < count {
				add(f.Channels(&to, first+other, 0, 0), f.Channels(&from, first+i, 0, tap))
			}
		}
	})
}

// MaxPositionGradient gives each gradient to the first position that holds the maximum.
func MaxPositionGradient(f *engine.Frame, to, delta, values, maxima engine.View) {
	clearAll(f, to)
	f.EachCell(&to, func(sample, row, column, first, count int) {
		memory, gradients := f.Sample(&values, first)[row*values.Stride[1]+column*values.Stride[2]:], f.Channels(&delta, sample, row, column)
		for c, maximum := range f.Channels(&maxima, sample, row, column) {
			i := 0
			for i < count-1 && memory[i*values.Stride[0]+c] != maximum {
				i++
			}
			f.Channels(&to, first+i, row, column)[c] = gradients[c]
		}
	})
}
