package data

import (
	"math"
	"slices"
)

// Move is a change of a sample's geometry, about its centre. What comes into
// view repeats the nearest edge, so that any background carries on.
type Move struct {
	Right, Down int
	Flip        bool    // left to right
	Degrees     float64 // clockwise
	Zoom        float64 // 0.1 enlarges by a tenth
}

// Apply writes the moved src into dst.
func (m Move) Apply(dst, src []float32, g Geometry) {
	if m.Degrees == 0 && m.Zoom == 0 {
		m.shift(dst, src, g)
	} else {
		m.warp(dst, src, g)
	}
}

// shift copies whole rows.
func (m Move) shift(dst, src []float32, g Geometry) {
	_, pixel := g.Strides()
	line := g.Width * pixel
	gap := min(max(m.Right, -m.Right), g.Width-1) * pixel
	for row := range len(dst) / line {
		y := row % g.Height
		from := src[(row-y+min(max(y-m.Down, 0), g.Height-1))*line:][:line]
		to := dst[row*line:][:line]
		if (m.Right > 0) != m.Flip {
			copy(to[gap:], from)
			for x := gap - 1; x >= 0; x-- {
				to[x] = to[x+pixel]
			}
		} else {
			copy(to, from[gap:])
			for x := line - gap; x < line; x++ {
				to[x] = to[x-pixel]
			}
		}
		if m.Flip {
			slices.Reverse(to)
			for x := 0; pixel > 1 && x < line; x += pixel {
				slices.Reverse(to[x : x+pixel])
			}
		}
	}
}

// warp interpolates each pixel between the four nearest to where it came from.
func (m Move) warp(dst, src []float32, g Geometry) {
	channel, pixel := g.Strides()
	sin, cos := math.Sincos(m.Degrees * math.Pi / 180)
	sin, cos = sin/(1+m.Zoom), cos/(1+m.Zoom)
	mirror := 1.0
	if m.Flip {
		mirror = -1
	}
	// Positions are fixed-point, so that stepping and clamping are integer work.
	const bits = 16
	fixed := func(v float64) int64 { return int64(math.Round(v * (1 << bits))) }
	lastX, lastY := int64(g.Width-1)<<bits, int64(g.Height-1)<<bits
	centreX, centreY := float64(g.Width-1)/2, float64(g.Height-1)/2
	stepX, stepY := fixed(mirror*cos), fixed(-sin)
	for y := range g.Height {
		u, v := -centreX-float64(m.Right), float64(y-m.Down)-centreY
		atX, atY := fixed(centreX+mirror*(cos*u+sin*v)), fixed(centreY-sin*u+cos*v)
		for x := range g.Width {
			fromX, fromY := min(max(atX, 0), lastX), min(max(atY, 0), lastY)
			atX, atY = atX+stepX, atY+stepY
			partX, partY := int(fromX&(1<<bits-1)), int(fromY&(1<<bits-1))
			right, below := min(partX, 1)*pixel, min(partY, 1)*g.Width*pixel
			wx, wy := float32(partX)/(1<<bits), float32(partY)/(1<<bits)
			from, to := (int(fromY>>bits)*g.Width+int(fromX>>bits))*pixel, (y*g.Width+x)*pixel
			for range g.Channels {
				top := src[from] + (src[from+right]-src[from])*wx
				bottom := src[from+below] + (src[from+below+right]-src[from+below])*wx
				dst[to] = top + (bottom-top)*wy
				from, to = from+channel, to+channel
			}
		}
	}
}
