package arrays

import (
	"encoding/binary"
	"math"

	"kiln/runtime/data"
	"kiln/runtime/data/internal/spool"
)

// Inputs is an array as a network takes it.
type Inputs struct {
	array  *Array
	levels data.Levels
	bytes  [256]float32 // what each 8-bit number becomes
}

// Inputs decides, once for the whole array, how its numbers are scaled.
func (a *Array) Inputs(e *data.Encoding) (*Inputs, error) {
	levels, err := e.ArrayLevels(a.IsEightBit(), a.Numbers)
	if err != nil {
		return nil, err
	}
	return &Inputs{a, levels, levels.Bytes()}, nil
}

// Sample writes the i-th run of len(dst) elements into dst.
func (in *Inputs) Sample(i int, dst []float32) {
	if e := in.array.element; e.kind == 'u' && e.size == 1 {
		spool.Widen(dst, in.array.bytes[i*len(dst):][:len(dst)], &in.bytes)
		return
	}
	in.array.read(i*len(dst), dst)
	in.levels.Apply(dst)
}

// Numbers sums up the array or, if it is large, runs from all over it.
func (a *Array) Numbers() data.Numbers {
	const run, mostRuns = 1 << 10, 1 << 9
	count := data.Size(a.Shape)
	numbers, values := data.NoNumbers(), make([]float32, min(count, run))
	for first := 0; first < count; first += max(run, count/mostRuns) {
		values = values[:min(run, count-first)]
		a.read(first, values)
		numbers.Add(values)
	}
	return numbers
}

var nativeFloat32 = element{'f', 4, binary.NativeEndian.Uint16([]byte{0, 1}) == 1}

// read fills dst with the elements from first on.
func (a *Array) read(first int, dst []float32) {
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
	default:
		for k := range dst {
			dst[k] = float32(e.number(src[k*e.size:]))
		}
	}
}
