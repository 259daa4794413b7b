package data

import "math"

// Sizes returns the encoding for each size of input that the network takes, itself first.
func (e *Encoding) Sizes() []*Encoding { return append([]*Encoding{e}, e.OtherSizes...) }

// SizeForPicture returns the place among Sizes of the one whose proportions are
// nearest to a picture's. Among equals it is the one nearest in area.
func (e *Encoding) SizeForPicture(width, height int) (best int) {
	ratio := func(a, b float64) float64 { return math.Max(a/b, b/a) }
	w, h := float64(width), float64(height)
	leastSkew, leastZoom := math.Inf(1), math.Inf(1)
	for i, size := range e.Sizes() {
		g := size.Geometry()
		skew, zoom := ratio(float64(g.Width)/float64(g.Height), w/h), ratio(float64(g.Width*g.Height), w*h)
		if skew < leastSkew || skew == leastSkew && zoom < leastZoom {
			best, leastSkew, leastZoom = i, skew, zoom
		}
	}
	return best
}
