package pixels

import (
	"image"
	"sync"
)

// scaler scales a picture a row at a time, across and then down. It keeps its
// memory and its filters from one picture to the next.
type scaler struct {
	reader
	across, down filter
	source, sums []packed
	narrowed     []packed // the last few source rows, scaled across
	held         []int    // which row each of them is
}

var scalers = sync.Pool{New: func() any { return new(scaler) }}

// rowsAtOnce are added up in one pass.
const rowsAtOnce = 4

// renderQuickly may miss the exact level by one.
func renderQuickly[T level](dst []T, picture image.Image, f *frame, values *[256]T) {
	s := scalers.Get().(*scaler)
	defer scalers.Put(s)
	s.sums = resized(s.sums, f.size.X)
	scaled := f.from.Size() != f.size
	if scaled {
		s.start(f)
	}
	for y := range f.size.Y {
		if scaled {
			s.scaleRow(picture, f, y)
		} else {
			s.readAny(s.sums, picture, f.from.Min.Add(image.Pt(0, y)))
		}
		place(dst, s.sums, f, y, values)
	}
}

func (s *scaler) start(f *frame) {
	const mostHeld = 1 << 19 // pixels; past that, rows are read twice
	across, down := axes(f.from.Size(), f.size)
	s.across.set(across)
	s.down.set(down)
	rows := max(rowsAtOnce, min(s.down.span, mostHeld/f.size.X))
	s.source = resized(s.source, f.from.Dx()+s.across.span) // the surplus meets weights of 0
	s.narrowed, s.held = resized(s.narrowed, rows*f.size.X), resized(s.held, rows)
	for i := range s.held {
		s.held[i] = -1
	}
}

// scaleRow leaves row y of the scaled picture in sums.
func (s *scaler) scaleRow(picture image.Image, f *frame, y int) {
	weights, first := s.down.of(y), int(s.down.first[y])
	for weights[len(weights)-1] == 0 {
		weights = weights[:len(weights)-1]
	}
	clear(s.sums)
	for len(weights) > 0 {
		var rows [rowsAtOnce][]packed
		var group [rowsAtOnce]uint16
		count := copy(group[:], weights)
		for k := range rows {
			rows[k] = s.narrowedRow(picture, f, first+min(k, count-1))
		}
		weights, first = weights[count:], first+count
		addRows(s.sums, &rows, &group)
	}
	for x, sum := range s.sums {
		s.sums[x] = finished(sum)
	}
}

// narrowedRow returns a row of the source, scaled across.
func (s *scaler) narrowedRow(picture image.Image, f *frame, y int) []packed {
	slot := y % len(s.held)
	row := s.narrowed[slot*f.size.X:][:f.size.X]
	if s.held[slot] != y {
		s.held[slot] = y
		s.read(s.source[:f.from.Dx()], picture, f.from.Min.Add(image.Pt(0, y)))
		s.across.apply(row, s.source)
	}
	return row
}

func (f *filter) apply(dst, src []packed) {
	weights := f.weights
	for x, first := range f.first {
		var sum packed
		for at, end := int(first), int(first)+f.span; at < end; at += groupSize {
			p, w := (*[groupSize]packed)(src[at:at+groupSize]), (*[groupSize]uint16)(weights)
			sum += p[0]*packed(w[0]) + p[1]*packed(w[1]) + p[2]*packed(w[2]) + p[3]*packed(w[3]) + p[4]*packed(w[4]) + p[5]*packed(w[5])
			weights = weights[groupSize:]
		}
		dst[x] = rounded(sum)
	}
}

func addRows(sums []packed, rows *[rowsAtOnce][]packed, weights *[rowsAtOnce]uint16) {
	a, b, c, d := rows[0][:len(sums)], rows[1][:len(sums)], rows[2][:len(sums)], rows[3][:len(sums)]
	wa, wb, wc, wd := packed(weights[0]), packed(weights[1]), packed(weights[2]), packed(weights[3])
	for x := range sums {
		sums[x] += a[x]*wa + b[x]*wb + c[x]*wc + d[x]*wd
	}
}

// place writes row y of the scaled picture into the sample.
func place[T level](dst []T, row []packed, f *frame, y int, values *[256]T) {
	if f.invert {
		for x := range row {
			row[x] ^= white
		}
	}
	at, step := f.origin+y*f.down, f.right
	if f.grey {
		for _, p := range row {
			red, green, blue := unpack(p)
			dst[at] = values[byte(luma(uint64(red), uint64(green), uint64(blue)))]
			at += step
		}
		return
	}
	reds, greens, blues := dst[f.red:], dst[f.green:], dst[f.blue:]
	for _, p := range row {
		red, green, blue := unpack(p)
		reds[at], greens[at], blues[at] = values[red], values[green], values[blue]
		at += step
	}
}
