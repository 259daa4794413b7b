package pixels

import (
	"image"
	"math"
)

// axis is how a picture is scaled along one of its sides. The source's pixels are averaged in
// blocks, and those are weighed by a triangle that widens to cover all of them, so
// that fine patterns leave no trace.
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
