package pixels

import (
	"image"
	"math"
	"slices"
)

// The weights of one scaled pixel add up to exactly 1<<weightBits.
const weightBits = 13

// groupSize weights are applied at once. Shrinking up to three times needs no more.
const groupSize = 6

// filter says, along one axis, what each scaled pixel takes from the source's.
// The source is averaged in blocks, and those are weighed by a triangle that
// widens to cover all of them, so that fine patterns leave no trace.
type filter struct {
	axis
	first   []int32  // for each scaled pixel, the first that it takes from
	weights []uint16 // span for each scaled pixel, the last of which may be 0
	span    int      // a multiple of groupSize
}

// axis is all that decides a filter.
type axis struct{ pixels, blocks, scaled int }

// axes divides a picture that shrinks much into a few blocks for each scaled pixel.
func axes(from, to image.Point) (across, down axis) {
	const slack = 3
	blocks := from
	if from.X >= 2*slack*to.X || from.Y >= 2*slack*to.Y {
		blocks = image.Pt(min(from.X, slack*to.X), min(from.Y, slack*to.Y))
	}
	return axis{from.X, blocks.X, to.X}, axis{from.Y, blocks.Y, to.Y}
}

// set makes the filter for an axis, in the memory of the last one.
func (f *filter) set(a axis) {
	if f.axis == a {
		return
	}
	f.axis, f.first, f.span = a, resized(f.first, a.scaled), 0
	for i := range a.scaled {
		low, high := a.reach(i)
		f.first[i], f.span = int32(a.edge(low)), max(f.span, a.edge(high)-a.edge(low))
	}
	f.span = (f.span + groupSize - 1) / groupSize * groupSize
	f.weights = resized(f.weights, a.scaled*f.span)
	clear(f.weights)
	for i := range a.scaled {
		a.weigh(i, f.of(i))
	}
}

// of returns the weights of scaled pixel i.
func (f *filter) of(i int) []uint16 { return f.weights[i*f.span:][:f.span] }

// weigh rounds running sums, not weights, so that the errors do not add up.
func (a axis) weigh(i int, weights []uint16) {
	low, high := a.reach(i)
	var total, before int64
	for block := low; block < high; block++ {
		total += a.height(i, block)
	}
	given := uint16(0)
	for block := low; block < high; block++ {
		height, pixels := a.height(i, block), int64(a.edge(block+1)-a.edge(block))
		for k := range pixels {
			share := float64(before*pixels+height*(k+1)) / float64(total*pixels)
			due := uint16(math.Round(share * (1 << weightBits)))
			weights[k], given = due-given, due
		}
		weights, before = weights[pixels:], before+height
	}
}

// height returns that of scaled pixel i's triangle at a block's centre. In its
// units, a block is 2*scaled wide and a scaled pixel 2*blocks, so all is exact.
func (a axis) height(i, block int) int64 {
	distance := int64(2*i+1)*int64(a.blocks) - int64(2*block+1)*int64(a.scaled)
	return 2*int64(max(a.blocks, a.scaled)) - max(distance, -distance)
}

// reach returns the blocks under scaled pixel i's triangle.
func (a axis) reach(i int) (low, high int) {
	low = int(int64(2*i+1) * int64(a.blocks) / int64(2*a.scaled))
	high = low + 1
	for low > 0 && a.height(i, low-1) > 0 {
		low--
	}
	for high < a.blocks && a.height(i, high) > 0 {
		high++
	}
	return low, high
}

// edge returns the pixel at which a block starts. It counts from the nearer end,
// so that mirror images are divided alike.
func (a axis) edge(block int) int {
	if 2*block > a.blocks {
		return a.pixels - a.edge(a.blocks-block)
	}
	return int(math.Round(float64(block) * float64(a.pixels) / float64(a.blocks)))
}

// resized returns a slice of n values, in the given one's memory if that has room.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
