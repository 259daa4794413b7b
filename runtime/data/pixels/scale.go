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

const (
	rowsAtOnce = 4       // are added up in one pass
	mostHeld   = 1 << 19 // pixels of narrowed rows; past that, rows are read twice
)

// renderQuickly rounds between the axes, so it may miss the exact level by one or two.
func renderQuickly[T level](dst []T, picture image.Image, f *frame, values *[256]T) {
	s := scalers.Get().(*scaler)
	defer scalers.Put(s)
	s.sums = resized(s.sums, f.size.X)
	scaled := f.from.Size() != f.size
	if scaled {
		s.start(f)
	}
	groups := s.down.groups
	for y := range f.size.Y {
		if scaled {
			groups = s.sumDown(picture, f, groups)
		} else {
			s.readAny(s.sums, picture, f.from.Min.Add(image.Pt(0, y)))
			for x := range s.sums {
				s.sums[x] <<= weightBits
			}
		}
		place(dst, s.sums, f, y, values)
	}
}

func (s *scaler) start(f *frame) {
	across, down := axes(f.from.Size(), f.size)
	s.across.set(across)
	s.down.set(down)
	rows := max(rowsAtOnce, min(s.down.widest, mostHeld/f.size.X))
	s.source = resized(s.source, f.from.Dx()+groupSize)
	s.narrowed, s.held = resized(s.narrowed, rows*f.size.X), resized(s.held, rows)
	for i := range s.held {
		s.held[i] = -1
	}
}

// sumDown fills sums for the next scaled row, and returns the groups of the rows after it.
func (s *scaler) sumDown(picture image.Image, f *frame, groups []group) []group {
	clear(s.sums)
	var rows [rowsAtOnce][]packed
	var weights [rowsAtOnce]packed
	for last := false; !last; last, groups = groups[0].last, groups[1:] {
		g := &groups[0]
		for first := 0; first < groupSize; first += rowsAtOnce {
			total := packed(0)
			for k := range rows {
				rows[k], weights[k] = s.sums, 0
				if at := first + k; at < groupSize && g.weights[at] > 0 {
					rows[k], weights[k] = s.narrowedRow(picture, f, int(g.first)+at), packed(g.weights[at])
				}
				total += weights[k]
			}
			if total > 0 {
				addRows(s.sums, &rows, &weights)
			}
		}
	}
	return groups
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

func addRows(sums []packed, rows *[rowsAtOnce][]packed, weights *[rowsAtOnce]packed) {
	a, b, c, d := rows[0][:len(sums)], rows[1][:len(sums)], rows[2][:len(sums)], rows[3][:len(sums)]
	wa, wb, wc, wd := weights[0], weights[1], weights[2], weights[3]
	for x := range sums {
		sums[x] += a[x]*wa + b[x]*wb + c[x]*wc + d[x]*wd
	}
}

// place writes row y of the scaled picture into the sample, from its weighted sums.
func place[T level](dst []T, sums []packed, f *frame, y int, values *[256]T) {
	if f.invert {
		for x, sum := range sums {
			sums[x] = (finished(sum) ^ white) << weightBits
		}
	}
	at := f.origin + y*f.down
	switch {
	case f.grey:
		for x, sum := range sums {
			red, green, blue := unpack(finished(sum))
			dst[at+x*f.right] = values[byte(luma(uint64(red), uint64(green), uint64(blue)))]
		}
	case f.right == 1:
		placeInPlanes(dst[at+f.red:], dst[at+f.green:], dst[at+f.blue:], sums, values)
	default:
		reds, greens, blues, step := dst[f.red:], dst[f.green:], dst[f.blue:], f.right
		for _, sum := range sums {
			red, green, blue := unpack(finished(sum))
			reds[at], greens[at], blues[at] = values[red], values[green], values[blue]
			at += step
		}
	}
}

// placeInPlanes is the usual case, which needs no checks of bounds.
func placeInPlanes[T level](reds, greens, blues []T, sums []packed, values *[256]T) {
	reds, greens, blues = reds[:len(sums)], greens[:len(sums)], blues[:len(sums)]
	for x, sum := range sums {
		red, green, blue := unpack(finished(sum))
		reds[x], greens[x], blues[x] = values[red], values[green], values[blue]
	}
}
