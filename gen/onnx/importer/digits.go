package importer

import (
	"cmp"
	"slices"

	"kiln/spec"
)

// part is a factor of an axis: a position has the digit position / inner % size in it.
// An axis that a reshape made of rows and columns has a part for each.
type part struct{ axis, inner, size int }

// inViewOrder compares parts by their place in the view, outermost first.
func inViewOrder(a, b part) int { return cmp.Or(a.axis-b.axis, b.inner-a.inner) }

// digit is a part, with how it moves through the view's layer.
type digit struct {
	part
	offsets offsets
	unit    int // of the offsets
}

// digits factors a view's axes, so that most are evenly spaced and keep to one axis of a shape.
func (v view) digits(shape spec.Shape) (digits []digit) {
	for axis, rest := range v.offsets {
		for inner := 1; len(rest) > 1; {
			var low offsets
			rest, low = lowestDigit(rest, shape)
			digits, inner = append(digits, digit{part{axis, inner, len(low)}, low, low.unit()}), inner*len(low)
		}
	}
	slices.SortFunc(digits, func(a, b digit) int { return inViewOrder(a.part, b.part) })
	return digits
}

func lowestDigit(o offsets, shape spec.Shape) (rest, low offsets) {
	size, step, boundary := gcd(o.run(), len(o)), o.step(), 1
	for _, length := range slices.Backward(shape) {
		if boundary *= length; step > 0 && boundary > step && boundary%step == 0 && size%(boundary/step) == 0 {
			size = boundary / step
			break
		}
	}
	if size > 1 {
		if rest, low, ok := o.split(size); ok {
			return rest, low
		}
	}
	for size := 2; size <= len(o)/2; size++ {
		if len(o)%size == 0 {
			if rest, low, ok := o.split(size); ok {
				return rest, low
			}
		}
	}
	return offsets{0}, o
}

// segment is an axis of a layer, or several as one, and the digits that move along it alone.
type segment struct {
	size, unit int     // its length, and the distance between its positions
	first      int     // the position of the view's first value
	digits     []digit // outermost first
}

func (s segment) offsets() offsets {
	var each []offsets
	for _, d := range s.digits {
		each = append(each, d.offsets)
	}
	return merged(each...)
}

// picks lists the positions that are read.
func (s segment) picks() []int {
	picks := s.offsets()
	for i, offset := range picks {
		picks[i] = s.first + offset/s.unit
	}
	return picks
}

// dissect reads the view's layer as having a shape, and finds the digits of each axis. Axes
// that a digit runs across are merged. The repeats are the digits that move nowhere.
func (v view) dissect(shape spec.Shape) (segments []segment, repeats []digit) {
	digits := v.digits(shape)
	repeats, digits = partition(digits, func(d digit) bool { return d.unit == 0 })
	unit, size, first := shape.Size(), 1, v.first
	for _, length := range shape {
		unit, size = unit/length, size*length
		high, low := partition(digits, func(d digit) bool { return d.unit%unit == 0 })
		least, most := first%unit, first%unit
		for _, d := range low {
			least, most = least+slices.Min(d.offsets), most+slices.Max(d.offsets)
		}
		if least < 0 || most >= unit {
			continue
		}
		if isStrided(high) { // otherwise it takes a gather, which can give any order
			slices.SortStableFunc(high, func(a, b digit) int { return b.unit - a.unit })
		}
		segments = append(segments, segment{size, unit, first / unit, high})
		digits, size, first = low, 1, first%unit
	}
	return segments, repeats
}

func isStrided(digits []digit) bool {
	return !slices.ContainsFunc(digits, func(d digit) bool { return d.unit != 0 && !d.offsets.isSlice() })
}

// dissectFinely is dissect for the layer's own shape, with axes split where that turns a gather into slices.
func (v view) dissectFinely() (segments []segment, repeats []digit) {
	segments, repeats = v.dissect(v.layer.Shape)
	for i := 0; i < len(segments) && len(segments) < spec.MaxRank; i++ {
		s := segments[i]
		if s.offsets().isSlice() || !isStrided(s.digits) {
			continue
		}
		inner := gcd(s.size, s.digits[0].unit/s.unit)
		if inner == 1 || inner == s.size {
			continue
		}
		if finer, _ := v.dissect(slices.Replace(sizesOf(segments), i, i+1, s.size/inner, inner)); len(finer) > len(segments) {
			segments = finer
		}
	}
	return segments, repeats
}

func sizesOf(segments []segment) (shape spec.Shape) {
	for _, s := range segments {
		shape = append(shape, s.size)
	}
	return shape
}

func partition[T any](all []T, test func(T) bool) (pass, fail []T) {
	for _, each := range all {
		if test(each) {
			pass = append(pass, each)
		} else {
			fail = append(fail, each)
		}
	}
	return pass, fail
}
