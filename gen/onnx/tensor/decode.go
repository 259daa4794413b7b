package tensor

import (
	"encoding/binary"
	"math"

	"github.com/x448/float16"

	"kiln/gen/onnx/onnxpb"
)

// encodings says how many bytes a value of each type takes, and what its bits mean.
var encodings = map[onnxpb.Element]struct {
	size  int
	value func(bits uint64) float64
}{
	onnxpb.Element_FLOAT:    {4, func(bits uint64) float64 { return float64(math.Float32frombits(uint32(bits))) }},
	onnxpb.Element_DOUBLE:   {8, math.Float64frombits},
	onnxpb.Element_FLOAT16:  {2, func(bits uint64) float64 { return float64(float16.Frombits(uint16(bits)).Float32()) }},
	onnxpb.Element_BFLOAT16: {2, func(bits uint64) float64 { return float64(math.Float32frombits(uint32(bits) << 16)) }},
	onnxpb.Element_BOOL:     {1, integer[uint8]},
	onnxpb.Element_UINT8:    {1, integer[uint8]},
	onnxpb.Element_INT8:     {1, integer[int8]},
	onnxpb.Element_UINT16:   {2, integer[uint16]},
	onnxpb.Element_INT16:    {2, integer[int16]},
	onnxpb.Element_UINT32:   {4, integer[uint32]},
	onnxpb.Element_INT32:    {4, integer[int32]},
	onnxpb.Element_UINT64:   {8, integer[uint64]},
	onnxpb.Element_INT64:    {8, integer[int64]},
}

func integer[T uint8 | int8 | uint16 | int16 | uint32 | int32 | uint64 | int64](bits uint64) float64 {
	return float64(T(bits))
}

// Decode reads a stored tensor. raw is its bytes, wherever they were kept.
func Decode(stored *onnxpb.Tensor, raw []byte) Tensor {
	encoding, ok := encodings[stored.GetElement()]
	if !ok {
		Fail("the tensor %q has the type %v, which kiln does not read", stored.GetName(), stored.GetElement())
	}
	count, at := len(raw)/encoding.size, func(i int) float64 {
		var bits [8]byte
		copy(bits[:], raw[i*encoding.size:][:encoding.size])
		return encoding.value(binary.LittleEndian.Uint64(bits[:]))
	}
	if stored.Element == onnxpb.Element_FLOAT { // most of a model
		at = func(i int) float64 { return float64(math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:]))) }
	}
	switch {
	case len(stored.Floats) > 0:
		count, at = len(stored.Floats), func(i int) float64 { return float64(stored.Floats[i]) }
	case len(stored.Doubles) > 0:
		count, at = len(stored.Doubles), func(i int) float64 { return stored.Doubles[i] }
	case len(stored.Int32S) > 0:
		count, at = len(stored.Int32S), func(i int) float64 { return encoding.value(uint64(stored.Int32S[i])) }
	case len(stored.Int64S) > 0:
		count, at = len(stored.Int64S), func(i int) float64 { return float64(stored.Int64S[i]) }
	case len(stored.Uint64S) > 0:
		count, at = len(stored.Uint64S), func(i int) float64 { return float64(stored.Uint64S[i]) }
	}
	shape := Vector(onnxpb.Element_INT64, stored.Dims).Ints()
	if count != Size(shape) || len(raw)%encoding.size != 0 {
		Fail("the tensor %q is damaged: its shape is %v, but it holds %d values", stored.Name, shape, count)
	}
	t := Generate(shape, at)
	t.Element = stored.Element
	return t
}
