package serve

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/x448/float16"

	"kiln/runtime/data"
)

const bytesType = "BYTES"

// datatypeNames has the protocol's name for each type of port.
var datatypeNames = map[data.Type]string{
	data.Float32: "FP32", data.Int64: "INT64", data.Int32: "INT32", data.Int16: "INT16", data.Int8: "INT8",
	data.Uint16: "UINT16", data.Uint8: "UINT8", data.Bool: "BOOL", text: bytesType,
}

// datatype is a kind of number in a request.
type datatype struct {
	size   int // in binary data
	whole  bool
	decode func([]byte) float64
}

var le = binary.LittleEndian

var datatypes = map[string]datatype{
	"FP16":   {2, false, func(b []byte) float64 { return float64(float16.Frombits(le.Uint16(b)).Float32()) }},
	"FP32":   {4, false, func(b []byte) float64 { return float64(math.Float32frombits(le.Uint32(b))) }},
	"FP64":   {8, false, func(b []byte) float64 { return math.Float64frombits(le.Uint64(b)) }},
	"INT64":  {8, true, func(b []byte) float64 { return float64(int64(le.Uint64(b))) }},
	"INT32":  {4, true, func(b []byte) float64 { return float64(int32(le.Uint32(b))) }},
	"INT16":  {2, true, func(b []byte) float64 { return float64(int16(le.Uint16(b))) }},
	"INT8":   {1, true, func(b []byte) float64 { return float64(int8(b[0])) }},
	"UINT16": {2, true, func(b []byte) float64 { return float64(le.Uint16(b)) }},
	"UINT8":  {1, true, func(b []byte) float64 { return float64(b[0]) }},
	"BOOL":   {1, true, func(b []byte) float64 { return float64(b[0]) }},
}

// datatypeFor refuses integers for an input of floats: they might be pixels from 0 to 255 or the network's own values.
func datatypeFor(t *tensor, input *data.Port) (datatype, error) {
	kind, known := datatypes[t.Datatype]
	switch {
	case input.Type == data.Float32 && (!known || kind.whole):
		return kind, fmt.Errorf("the datatype of input %q is %.80q; send FP16, FP32 or FP64 for values, or BYTES for files", input.Name, t.Datatype)
	case !known:
		return kind, fmt.Errorf("the datatype of input %q is %.80q; send %s", input.Name, t.Datatype, datatypeNames[input.Type])
	}
	return kind, nil
}

// count returns the number of a tensor's elements.
func (d datatype) count(t *tensor, input *data.Port) (int, error) {
	switch {
	case t.binary != nil && len(t.binary)%d.size != 0:
		return 0, fmt.Errorf("input %q has %d bytes, which is not a whole number of %s values", input.Name, len(t.binary), t.Datatype)
	case t.binary != nil:
		return len(t.binary) / d.size, nil
	case t.Data == nil:
		return 0, fmt.Errorf("input %q has neither data nor a binary_data_size", input.Name)
	}
	return data.CountJSON(t.Data), nil
}

// read fills values with a tensor's elements.
func (d datatype) read(values []float32, t *tensor, input *data.Port) error {
	if t.binary == nil {
		return input.ParseJSON(values, t.Data)
	}
	first := 0
	if t.Datatype == datatypeNames[data.Float32] && input.Type == data.Float32 {
		first = readFinite(values, t.binary)
	}
	for i := first; i < len(values); i++ {
		value := d.decode(t.binary[i*d.size:])
		if values[i] = float32(value); !(math.Abs(float64(values[i])) <= math.MaxFloat32) {
			return fmt.Errorf("the data of input %q must be numbers within float32's range, but value %d is %v", input.Name, i+1, values[i])
		}
		if input.Type == data.Float32 {
			continue
		}
		if err := input.CheckPadded(value, i); err != nil {
			return err
		}
	}
	return nil
}

// readFinite reads the usual datatype quickly, and returns how many values came before any that is not finite.
func readFinite(values []float32, stored []byte) int {
	const exponent = 0xff << 23
	for i := range values {
		bits := le.Uint32(stored[4*i : 4*i+4])
		if bits&exponent == exponent {
			return i
		}
		values[i] = math.Float32frombits(bits)
	}
	return len(values)
}

// byteNumber is a uint8 that JSON writes as a number even in a slice.
type byteNumber uint8

func (b byteNumber) MarshalJSON() ([]byte, error) { return fmt.Append(nil, uint8(b)), nil }

// typed returns an output's values as a slice of its type.
func typed(kind data.Type, values []float32) any {
	switch kind {
	case data.Int64:
		return converted[int64](values)
	case data.Int32:
		return converted[int32](values)
	case data.Int16:
		return converted[int16](values)
	case data.Int8:
		return converted[int8](values)
	case data.Uint16:
		return converted[uint16](values)
	case data.Uint8:
		return converted[byteNumber](values)
	case data.Bool:
		truths := make([]bool, len(values))
		for i, x := range values {
			truths[i] = x != 0
		}
		return truths
	}
	return values
}

func converted[T int64 | int32 | int16 | int8 | uint16 | byteNumber](values []float32) []T {
	result := make([]T, len(values))
	for i, x := range values {
		result[i] = T(x)
	}
	return result
}
