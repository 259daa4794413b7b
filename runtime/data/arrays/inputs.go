package arrays

import (
	"encoding/binary"
	"math"
	"slices"

	"kiln/runtime/data"
	"kiln/runtime/data/internal/spool"
)

// Inputs is an array as a network takes it.
type Inputs struct {
	array  *Array
	levels data.Levels
	bytes  [256]float32 // what each 8-bit number becomes

	turnedRows int
}

// Inputs decides, once for the whole array, how its numbers are scaled. Its samples have the given shape.
func (a *Array) Inputs(sample []int, e *data.Encoding, limits data.Limits) (*Inputs, error) {
	ranges := new(data.Ranges)
	if e.ValuesDecideLevels() {
		ranges = a.ranges(data.Size(sample))
	}
	levels, err := e.ArrayLevels(a.IsEightBit(), limits, ranges)
	if err != nil {
		return nil, err
	}
	return &Inputs{a, levels, levels.Bytes(), turnedRows(sample, e)}, nil
}

// ranges sums up samples from all over the array.
func (a *Array) ranges(size int) *data.Ranges {
	const mostValues, leastSamples, mostSamples = 1 << 19, 8, 512
	count, ranges, sample := data.Size(a.Shape)/size, new(data.Ranges), make([]float32, size)
	stride := count/min(max(mostValues/size, leastSamples), mostSamples) | 1
	for i := 0; i < count; i += stride {
		a.Read(i*size, sample)
		ranges.Add(sample)
	}
	return ranges
}

// turnedRows is for colour pictures whose channels are at the other end than a trained network's. Such a
// sample is a matrix to be transposed, and this returns its number of rows; for any other, 0.
func turnedRows(sample []int, e *data.Encoding) int {
	if !e.Trained() || !e.TakesImages() || e.Flattened != nil {
		return 0
	}
	g := e.Geometry()
	first, last := []int{g.Channels, g.Height, g.Width}, []int{g.Height, g.Width, g.Channels}
	switch sample = data.Squeeze(sample); {
	case slices.Equal(first, last):
	case g.ChannelsLast && slices.Equal(sample, first):
		return g.Channels
	case !g.ChannelsLast && slices.Equal(sample, last):
		return g.Height * g.Width
	}
	return 0
}

// Sample writes the i-th run of len(dst) elements into dst.
func (in *Inputs) Sample(i int, dst []float32) {
	if rows := in.turnedRows; rows > 0 {
		columns := len(dst) / rows
		for k := range dst {
			dst[k] = in.levels.Input(float32(in.array.Number(i*len(dst) + k%rows*columns + k/rows)))
		}
		return
	}
	if e := in.array.element; e.kind == 'u' && e.size == 1 {
		spool.Widen(dst, in.array.bytes[i*len(dst):][:len(dst)], &in.bytes)
		return
	}
	in.array.Read(i*len(dst), dst)
	in.levels.Apply(dst)
}

// Numbers sums up the array or, if it is large, runs from all over it.
func (a *Array) Numbers() data.Numbers {
	const run, mostRuns = 1 << 10, 1 << 9
	count := data.Size(a.Shape)
	numbers, values := data.NoNumbers(), make([]float32, min(count, run))
	for first := 0; first < count; first += max(run, count/mostRuns) {
		values = values[:min(run, count-first)]
		a.Read(first, values)
		numbers.Add(values)
	}
	return numbers
}

var nativeFloat32 = element{'f', 4, binary.NativeEndian.Uint16([]byte{0, 1}) == 1}

// Read fills dst with the elements from first on.
func (a *Array) Read(first int, dst []float32) {
	e := a.element
	src := a.bytes[first*e.size:][:len(dst)*e.size]
	switch {
	case e == nativeFloat32:
		copy(spool.BytesOf(dst), src)
	case e == element{'f', 8, false}:
		for k := range dst {
			dst[k] = float32(math.Float64frombits(binary.LittleEndian.Uint64(src[8*k:])))
		}
	case e.kind == 'i' && e.size == 1:
		for k, v := range src {
			dst[k] = float32(int8(v))
		}
	case e.kind != 'f' && e.size == 1:
		for k, v := range src {
			dst[k] = float32(v)
		}
	case e == element{'i', 8, false}:
		for k := range dst {
			dst[k] = float32(int64(binary.LittleEndian.Uint64(src[8*k:])))
		}
	default:
		for k := range dst {
			dst[k] = float32(e.number(src[k*e.size:]))
		}
	}
}
