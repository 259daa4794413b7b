package quantize

import (
	"math/rand/v2"

	"kiln/runtime/data"
	"kiln/spec"
)

// budget bounds one use of the data, so that large sets and large networks stay quick.
type budget struct {
	least, most        int // samples
	operations, values float64
}

var (
	forCalibration = budget{least: 8, most: 2048, operations: 5e11, values: 16e6}
	forDamage      = budget{least: 8, most: 512, operations: 1e12, values: 100e6} // for all the layers together
	forChoice      = budget{least: 200, most: 10_000, operations: 5e11, values: 50e6}
	forVerdict     = budget{least: 1000, most: 100_000, operations: 5e12, values: 500e6}
)

// samples returns how many fit the budget if each runs so many times.
func (b budget) samples(net *spec.Network, runs int) int {
	affordable := min(b.operations/float64(1+net.Operations()), b.values/float64(net.InputSize())) / float64(runs)
	return min(max(int(affordable), b.least), b.most)
}

// shuffled is a set in a fixed random order, since files are often sorted by class.
type shuffled struct {
	*data.Set
	order []int32
}

func shuffle(set *data.Set) shuffled {
	order, random := make([]int32, set.Len), rand.New(rand.NewPCG(0, 0))
	for i := range order {
		j := random.IntN(i + 1)
		order[i], order[j] = order[j], int32(i)
	}
	return shuffled{set, order}
}

func (s shuffled) rows(most int) []int32 { return s.order[:min(most, s.Len)] }

// inputs returns the first samples, one after another.
func (s shuffled) inputs(most int) []float32 {
	rows, size := s.rows(most), s.Encoding.Size()
	inputs := make([]float32, len(rows)*size)
	for i, row := range rows {
		s.Sample(int(row), inputs[i*size:][:size])
	}
	return inputs
}
