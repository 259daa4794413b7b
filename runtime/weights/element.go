package weights

import (
	"encoding/binary"
	"math"
)

// elementType converts one of safetensors' number types to float32.
type elementType struct {
	size    int
	convert func(dst []float32, src []byte)
}

var elementTypes = map[string]elementType{
	"F32":  {4, fromFloat32},
	"F64":  each(8, func(b []byte) float32 { return float32(math.Float64frombits(binary.LittleEndian.Uint64(b))) }),
	"F16":  each(2, func(b []byte) float32 { return fromFloat16(binary.LittleEndian.Uint16(b)) }),
	"BF16": each(2, func(b []byte) float32 { return math.Float32frombits(uint32(binary.LittleEndian.Uint16(b)) << 16) }),
	"I8":   {1, fromInt8},
}

func each(size int, value func([]byte) float32) elementType {
	return elementType{size, func(dst []float32, src []byte) {
		for i := range dst {
			dst[i] = value(src[i*size:])
		}
	}}
}

// These two have loops of their own because most files hold nothing else.

func fromFloat32(dst []float32, src []byte) {
	for i := range dst {
		dst[i] = math.Float32frombits(binary.LittleEndian.Uint32(src[4*i : 4*i+4]))
	}
}

func fromInt8(dst []float32, src []byte) {
	for i, b := range src[:len(dst)] {
		dst[i] = float32(int8(b))
	}
}

func fromFloat16(half uint16) float32 {
	sign, rest := uint32(half&0x8000)<<16, uint32(half&0x7fff)<<13
	if half&0x7c00 == 0x7c00 {
		return math.Float32frombits(sign | 0x7f800000 | rest)
	}
	// Multiplying moves the exponent's bias from 15 to 127, and is exact for subnormals too.
	return math.Float32frombits(sign|rest) * 0x1p112
}
