package pixels

import (
	"image"
	"sync"

	"kiln/runtime/data"
)

// exactScaler applies the same filters as scaler, but with exact weights and no
// rounding between the axes. It is several times slower, and can keep 16 bits.
type exactScaler struct {
	picture      image.Image
	corner       image.Point
	across, down axis
	dropped      int         // of the 16 bits of a level
	sums         [][4]uint64 // for each block across, the weighted sum of those down
}

var exactScalers = sync.Pool{New: func() any { return new(exactScaler) }}

// renderExactly writes into dst the value that stands for each level up to white.
func renderExactly[T level](dst []T, picture image.Image, f *frame, white uint64, value func(uint64) T) {
	s := exactScalers.Get().(*exactScaler)
	defer func() {
		s.picture = nil
		exactScalers.Put(s)
	}()
	s.picture, s.corner, s.dropped = picture, f.from.Min, 0
	if white == data.White8 {
		s.dropped = 8
	}
	s.across, s.down = axes(f.from.Size(), f.size)
	s.sums = resized(s.sums, s.across.blocks)
	for y := range f.size.Y {
		total := s.sumDown(y)
		for x := range f.size.X {
			c, at := s.sumAcross(x, total), f.origin+y*f.down+x*f.right
			for k := range 3 {
				// Colours are premultiplied, so adding the transparency lays them on white.
				if c[k] = min(c[k], c[3]) + white - c[3]; f.invert {
					c[k] ^= white
				}
			}
			if f.grey {
				dst[at] = value(luma(c[0], c[1], c[2]))
			} else {
				dst[at+f.red], dst[at+f.green], dst[at+f.blue] = value(c[0]), value(c[1]), value(c[2])
			}
		}
	}
}

// sumDown fills sums for scaled row y, and returns the total of the weights.
func (s *exactScaler) sumDown(y int) (total uint64) {
	clear(s.sums)
	low, high := s.down.reach(y)
	for block := low; block < high; block++ {
		weight, top, bottom := uint64(s.down.height(y, block)), s.down.edge(block), s.down.edge(block+1)
		total += weight
		for x := range s.sums {
			var c [4]uint64
			if s.across.blocks == s.across.pixels && s.down.blocks == s.down.pixels {
				c = s.at(x, top)
			} else {
				c = s.mean(image.Rect(s.across.edge(x), top, s.across.edge(x+1), bottom))
			}
			addWeighted(&s.sums[x], &c, weight)
		}
	}
	return total
}

func (s *exactScaler) sumAcross(x int, totalDown uint64) (c [4]uint64) {
	low, high := s.across.reach(x)
	var total uint64
	for block := low; block < high; block++ {
		weight := uint64(s.across.height(x, block))
		total += weight * totalDown
		addWeighted(&c, &s.sums[block], weight)
	}
	for k := range c {
		c[k] = (c[k] + total/2) / total >> s.dropped
	}
	return c
}

// mean returns a block's colour, rounded to the bits that are kept.
func (s *exactScaler) mean(block image.Rectangle) (c [4]uint64) {
	for y := block.Min.Y; y < block.Max.Y; y++ {
		for x := block.Min.X; x < block.Max.X; x++ {
			for k, v := range s.at(x, y) {
				c[k] += v >> s.dropped
			}
		}
	}
	count := uint64(block.Dx() * block.Dy())
	for k := range c {
		level := (c[k] + count/2) / count
		c[k] = level<<s.dropped | level
	}
	return c
}

func (s *exactScaler) at(x, y int) [4]uint64 {
	x, y = s.corner.X+x, s.corner.Y+y
	if direct, ok := s.picture.(image.RGBA64Image); ok { // which spares an allocation
		c := direct.RGBA64At(x, y)
		return [4]uint64{uint64(c.R), uint64(c.G), uint64(c.B), uint64(c.A)}
	}
	red, green, blue, alpha := s.picture.At(x, y).RGBA()
	return [4]uint64{uint64(red), uint64(green), uint64(blue), uint64(alpha)}
}

func addWeighted(sum, c *[4]uint64, weight uint64) {
	for k, v := range c {
		sum[k] += v * weight
	}
}
