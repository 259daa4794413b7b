package trial

import (
	"math"
	"math/rand/v2"
)

// Point is a random batch at which gradients are checked. The function whose gradient
// is taken is a random weighted sum of the outputs, which never saturates as a loss may.
type Point struct {
	Seed             uint64
	Samples, Outputs int // the second counts the values in the whole batch
	Inputs           []Port
}

// Port says how one input's part of each sample is drawn.
type Port struct {
	Name      string // of its gradient
	Size      int
	Mean, Std float64
	Whole     bool // the values are rounded
}

// Batch returns the inputs, and each output's weight in the sum.
func (p Point) Batch() (batch Batch) {
	random := rand.New(rand.NewPCG(p.Seed, 3))
	draw := func(values []float32, port Port) []float32 {
		for range port.Size {
			// The conversion forbids a fused multiply-add, so every processor draws the same bits.
			x := port.Mean + float64(port.Std*math.Sqrt(12)*(random.Float64()-0.5))
			if port.Whole {
				x = math.Round(x)
			}
			values = append(values, float32(x))
		}
		return values
	}
	for range p.Samples {
		for _, port := range p.Inputs {
			batch.Input = draw(batch.Input, port)
		}
	}
	batch.Gradient = draw(nil, Port{Size: p.Outputs, Std: 1})
	return batch
}

// SeparateInputs replaces the tensor named Input, which holds records, by one for each port.
func SeparateInputs[T any](p Point, tensors map[string][]T) {
	records := tensors[Input]
	delete(tensors, Input)
	for range p.Samples {
		for _, port := range p.Inputs {
			size := min(port.Size, len(records))
			tensors[port.Name], records = append(tensors[port.Name], records[:size]...), records[size:]
		}
	}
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
