// Package plan is the compiler's intermediate form: a list of operations on
// tensors. gen/compiler/lower makes it from a spec, and gen/compiler/passes plans its execution.
package plan

import (
	"cmp"

	"kiln/asm/expr"
	"kiln/asm/kernel"
	"kiln/asm/target"
	"kiln/runtime/engine"
)

// Size is the extent of a tensor's four axes: sample, row, column and channel,
// or for weights tap row, tap column, channel and filter.
type Size = [4]int

// The first sizes that stand for a number which is known only at run time.
const (
	Samples = 0
	// Positions are those of ragged samples, packed with no padding. To a kernel they are samples.
	Positions = -1
)

// Count returns the values in a static tensor, or in one sample or position of another.
func Count(size Size) int { return max(size[0], 1) * size[1] * size[2] * size[3] }

// Layout is the order of a tensor in memory.
type Layout uint8

// The layouts.
const (
	NHWC   Layout = iota // each position's channels together, padded to whole vectors or to half of one
	NCHW                 // each channel's image together; vectors run along rows
	Packed               // as NHWC, with no padding
	Panels               // weights: all the taps and channels of one vector of filters together
)

// Tensor is an array that operations read and write.
type Tensor struct {
	Name   string
	Size   Size
	Layout Layout
	Halo   [2][2]int // rows, then columns, of zeros before and after the image
	Alias  *Alias    // if set, it has no memory of its own

	PerWord int    // if above 1, so many channels of NHWC share a word
	Zero    uint32 // the word that fills the halo

	Positive bool    // every value is known to be
	Zeros    float64 // the share of the values that is expected to be zero
	Kept     bool    // something outside the program reads or writes it
	// Sum says that tasks build it side by side, each in a copy of its own. The
	// one operation that reads it gets the total and clears the copies.
	Sum bool
	// Compensated says that each copy of a Sum is followed by what rounding has lost of it.
	Compensated bool

	// The allocate pass fills in the rest, but for the Scope of the caller's memory.
	Scope  engine.Scope
	Offset int
	Pitch  int  // if set, the words from one sample to the next
	Slots  int  // the copies of a Sum
	Cold   bool // weights that the rest of the network pushes out of the cache
	Bypass bool // it is written straight to memory
}

// Alias makes a tensor an affine view of another.
type Alias struct {
	Of     *Tensor
	Origin [4]int
	Steps  [4][4]int // how far a step on each axis moves in Of
	// Rebased gives kernels a pointer to the origin, so that their code does not depend on it.
	Rebased bool
}

// Root returns the tensor that owns t's memory.
func (t *Tensor) Root() *Tensor {
	if t.Alias != nil {
		return t.Alias.Of.Root()
	}
	return t
}

// Sampled reports whether the tensor has values for each sample, or for each of its positions.
func (t *Tensor) Sampled() bool { return t.Size[0] <= Samples }

// Ragged reports whether the tensor has values for each position of ragged samples.
func (t *Tensor) Ragged() bool { return t.Size[0] == Positions }

// Expr reads the tensor at the position being computed. An axis of size 1 is repeated.
func (t *Tensor) Expr() *expr.Expr { return expr.Leaf(t) }

// Unit holds the steps of an alias that keeps the axes as they are.
var Unit = [4][4]int{{0: 1}, {1: 1}, {2: 1}, {3: 1}}

// Aliased returns a view of t. Its layout says only which way its vectors run,
// and whether their spare lanes may be touched.
func (t *Tensor) Aliased(size Size, layout Layout, origin [4]int, steps [4][4]int) *Tensor {
	return &Tensor{Name: t.Name, Size: size, Layout: layout, Alias: &Alias{Of: t, Origin: origin, Steps: steps}}
}

// Rows returns a view of some of the tensor's rows.
func (t *Tensor) Rows(first, count int) *Tensor {
	view := t.Aliased(t.Size, t.Layout, [4]int{1: first}, Unit)
	view.Size[1], view.PerWord, view.Alias.Rebased = count, t.PerWord, true
	return view
}

// Channels returns a view of some of the tensor's last axis, from the start of a vector.
func (t *Tensor) Channels(first, count int) *Tensor {
	view := t.Aliased(t.Size, t.Layout, [4]int{3: first}, Unit)
	view.Size[3], view.Alias.Rebased = count, true
	return view
}

// Within is a buffer that starts some words into a tensor.
type Within struct {
	*Tensor
	Words int
}

// ColumnsLast exchanges the tensor's last two axes.
func (t *Tensor) ColumnsLast() *Tensor {
	size, steps := t.Size, Unit
	size[2], size[3], steps[2], steps[3] = size[3], size[2], steps[3], steps[2]
	return t.Aliased(size, t.Layout, [4]int{}, steps)
}

// Reach widens the halo so that positions first to last of an image axis can be read.
func (t *Tensor) Reach(axis, first, last int) {
	halo := &t.Halo[axis]
	halo[0], halo[1] = max(halo[0], -first), max(halo[1], last+1-t.Size[1+axis])
}

// View returns the tensor's strides, and its offset from the start of its root.
func (t *Tensor) View(set target.Set) kernel.View {
	view := kernel.View{Buffer: t.Root(), Exact: t.Layout == NCHW || t.Layout == Packed, PerWord: t.PerWord, Far: t.Root().far(set)}
	view.Batch = t.Root().Sampled() && t.Root().Scope == engine.Whole
	view.Half = t.Layout == NHWC && t.Root().half(set)
	if t.Alias == nil {
		view.Stride = t.strides(set)
		view.Stride[0] = cmp.Or(t.Pitch, view.Stride[0])
		view.Offset = t.Halo[0][0]*view.Stride[1] + t.Halo[1][0]*view.Stride[2]
		return view
	}
	of := t.Alias.Of.View(set)
	view.Offset = of.Offset
	for axis, stride := range of.Stride {
		view.Offset += t.Alias.Origin[axis] * stride
		for own, step := range t.Alias.Steps {
			view.Stride[own] += step[axis] * stride
		}
	}
	if t.Alias.Rebased {
		shift := t.Alias.Origin[1]*of.Stride[1] + t.Alias.Origin[3]*of.Stride[3]
		view.Buffer, view.Offset = Within{t.Root(), shift}, view.Offset-shift
	}
	return view
}

// Words returns the memory of a static tensor, or of one sample or position of another.
func (t *Tensor) Words(set target.Set) int {
	if t.Layout == Panels {
		return t.strides(set)[3] * set.Padded(t.Size[3])
	}
	if t.Compensated {
		return 2 * t.strides(set)[0]
	}
	return t.strides(set)[0] * max(t.Size[0], 1)
}

func (t *Tensor) strides(set target.Set) [4]int {
	rows, columns := t.Size[1]+t.Halo[0][0]+t.Halo[0][1], t.Size[2]+t.Halo[1][0]+t.Halo[1][1]
	pitch := t.Size[3]
	switch t.Layout {
	case Panels:
		panel := t.Size[0] * rows * columns
		if panel*set.Lanes%set.ConflictWords == 0 {
			panel += target.LineWords / set.Lanes
		}
		return [4]int{rows * columns * set.Lanes, columns * set.Lanes, set.Lanes, panel}
	case NCHW:
		return [4]int{pitch * rows * columns, columns, 1, rows * columns}
	case NHWC:
		if t.half(set) {
			pitch = set.Lanes / 2
			break
		}
		pitch = set.Padded(pitch) / max(t.PerWord, 1)
		if pitch%set.ConflictWords == 0 {
			pitch += target.LineWords
		}
	}
	return [4]int{rows * columns * pitch, columns * pitch, pitch, 1}
}

// half reports whether each position of an image takes only half a vector.
func (t *Tensor) half(set target.Set) bool {
	return t.Layout == NHWC && t.Sampled() && t.PerWord <= 1 && t.Size[2] > 1 && 2*t.Size[3] <= set.Lanes
}

// far reports whether a tensor is likely to have left a core's cache since its last use.
func (t *Tensor) far(set target.Set) bool {
	if t.Sampled() {
		return t.Scope == engine.Whole && t.Words(set) >= set.L1Words/4 || t.Words(set) > 2*set.L2Words
	}
	return t.Cold || t.Words(set) > set.L2Words
}
