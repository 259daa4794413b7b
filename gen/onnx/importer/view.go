package importer

import (
	"slices"

	"kiln/gen/onnx/tensor"
)

// view is an ONNX tensor whose values a layer computes. The value at an index
// lies, in the layer's result, at first plus an offset for each of its axes.
// Transposing, slicing, repeating and most reshaping only change those offsets.
type view struct {
	layer   *layer
	first   int
	offsets []offsets
}

// offsets says how far each position of an axis lies from its first.
type offsets []int

func spaced(count, step int) offsets {
	o := make(offsets, count)
	for i := range o {
		o[i] = i * step
	}
	return o
}

// run counts the positions that are evenly spaced from the first on.
func (o offsets) run() int {
	for i := 2; i < len(o); i++ {
		if o[i] != i*o[1] {
			return i
		}
	}
	return len(o)
}

// step is the distance from the first position to the second, or 0.
func (o offsets) step() int { return o[min(1, len(o)-1)] }

func (o offsets) isSpaced(step int) bool { return len(o) == 1 || o[1] == step && o.run() == len(o) }

// isSlice reports whether the positions rise evenly.
func (o offsets) isSlice() bool { return len(o) == 1 || o[1] > 0 && o.run() == len(o) }

// unit is the greatest divisor of all the offsets; 0 if they repeat one value.
func (o offsets) unit() (divisor int) {
	for _, offset := range o {
		divisor = gcd(divisor, max(offset, -offset))
	}
	return divisor
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// merged returns the offsets of several axes as those of one.
func merged(axes ...offsets) offsets {
	all := offsets{0}
	for _, inner := range axes {
		outer := all
		all = make(offsets, 0, len(outer)*len(inner))
		for _, start := range outer {
			for _, offset := range inner {
				all = append(all, start+offset)
			}
		}
	}
	return all
}

// split undoes merged, for an inner axis of some size, if that can be done.
func (o offsets) split(size int) (outer, inner offsets, ok bool) {
	if size == 1 {
		return o, o[:1], true
	}
	for start := 0; start < len(o); start += size {
		for i, offset := range o[start : start+size] {
			if offset != o[start]+o[i] {
				return nil, nil, false
			}
		}
		outer = append(outer, o[start])
	}
	return outer, o[:size], true
}

// whole views all of a layer's result, in order.
func whole(l *layer, shape []int) view {
	v, step := view{layer: l, offsets: make([]offsets, len(shape))}, 1
	for axis, size := range slices.Backward(shape) {
		v.offsets[axis], step = spaced(size, step), step*size
	}
	return v
}

func (v view) shape() []int {
	shape := make([]int, len(v.offsets))
	for axis, o := range v.offsets {
		shape[axis] = len(o)
	}
	return shape
}

func (v view) size() int { return tensor.Size(v.shape()) }

// inOrder reports whether the view is all of its layer's result, as it lies.
func (v view) inOrder() bool {
	step := 1
	for _, o := range slices.Backward(v.offsets) {
		if !o.isSpaced(step) {
			return false
		}
		step *= len(o)
	}
	return step == v.layer.Shape.Size()
}

// places lists where each value lies.
func (v view) places() []int { return merged(append([]offsets{{v.first}}, v.offsets...)...) }

func (v view) transposed(order []int) view {
	v.offsets = tensor.Pick(v.offsets, order)
	return v
}

// expanded repeats the values to fill a shape that they broadcast to.
func (v view) expanded(shape []int) view {
	v.offsets = slices.Concat(slices.Repeat([]offsets{{0}}, len(shape)-len(v.offsets)), v.offsets)
	for axis, size := range shape {
		if len(v.offsets[axis]) != size {
			v.offsets[axis] = spaced(size, 0)
		}
	}
	return v
}

// unrepeated shrinks to size 1 each axis that only repeats a value.
func (v view) unrepeated() view {
	v.offsets = slices.Clone(v.offsets)
	for axis, o := range v.offsets {
		if o.isSpaced(0) {
			v.offsets[axis] = o[:1]
		}
	}
	return v
}

// taken picks positions along an axis.
func (v view) taken(axis int, positions []int) view {
	picked := offsets(tensor.Pick(v.offsets[axis], positions))
	first := picked[0]
	for i := range picked {
		picked[i] -= first
	}
	v.first, v.offsets = v.first+first, slices.Clone(v.offsets)
	v.offsets[axis] = picked
	return v
}

// reshaped gives the values, in their order, another shape, unless no offsets describe that.
func (v view) reshaped(shape []int) (view, bool) {
	if v.inOrder() {
		return whole(v.layer, shape), true
	}
	result, unread, rest := view{v.layer, v.first, make([]offsets, len(shape))}, len(v.offsets), offsets{0}
	for axis, size := range slices.Backward(shape) {
		for len(rest)%size != 0 {
			unread--
			rest = merged(v.offsets[unread], rest)
		}
		var ok bool
		if rest, result.offsets[axis], ok = rest.split(size); !ok {
			return v, false
		}
	}
	return result, true
}
