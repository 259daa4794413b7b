package trial

import (
	"math"
	"math/rand/v2"
)

// Point is a random batch at which gradients are checked. The function whose gradient
// is taken is a random weighted sum of the outputs, which never saturates as a loss may.
type Point struct {
	Seed            uint64
	Inputs, Outputs int     // values in the whole batch
	Mean, Std       float64 // of the inputs
}

// Batch returns the inputs, and each output's weight in the sum.
func (p Point) Batch() Batch {
	random := rand.New(rand.NewPCG(p.Seed, 3))
	draw := func(count int, mean, std float64) []float32 {
		values := make([]float32, count)
		for i := range values {
			// The conversion forbids a fused multiply-add, so every processor draws the same bits.
			values[i] = float32(mean + float64(std*math.Sqrt(12)*(random.Float64()-0.5)))
		}
		return values
	}
	return Batch{Input: draw(p.Inputs, p.Mean, p.Std), Gradient: draw(p.Outputs, 0, 1)}
}

// Slope is the central difference at one value of a tensor.
type Slope struct {
	Index int
	Value float64
}

// Distance returns the largest difference between a gradient and slopes. It is NaN if either holds one.
func Distance(gradient []float32, slopes []Slope) float64 {
	distance := 0.0
	for _, slope := range slopes {
		distance = max(distance, math.Abs(float64(gradient[slope.Index])-slope.Value))
	}
	return distance
}
