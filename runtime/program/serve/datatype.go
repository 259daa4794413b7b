package serve

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math"
	"strconv"

	"github.com/x448/float16"
)

// The protocol's names for the datatypes of ports.
const (
	fp32      = "FP32"
	bytesType = "BYTES"
)

// datatype is a kind of number in a request.
type datatype struct {
	size   int // in binary data
	decode func([]byte) float32
}

// datatypes has no integers, which might be pixels from 0 to 255 or the network's own values.
var datatypes = map[string]datatype{
	"FP16": {2, func(b []byte) float32 { return float16.Frombits(binary.LittleEndian.Uint16(b)).Float32() }},
	fp32:   {4, func(b []byte) float32 { return math.Float32frombits(binary.LittleEndian.Uint32(b)) }},
	"FP64": {8, func(b []byte) float32 { return float32(math.Float64frombits(binary.LittleEndian.Uint64(b))) }},
}

// count returns the number of a tensor's elements.
func (d datatype) count(t *tensor) (count int, err error) {
	switch {
	case t.binary != nil && len(t.binary)%d.size != 0:
		return 0, fmt.Errorf("the input has %d bytes, which is not a whole number of %s values", len(t.binary), t.Datatype)
	case t.binary != nil:
		return len(t.binary) / d.size, nil
	case t.Data == nil:
		return 0, errors.New("the input has neither data nor a binary_data_size")
	}
	for range leaves(t.Data) {
		count++
	}
	return count, nil
}

// read fills values with a tensor's elements.
func (d datatype) read(values []float32, t *tensor) error {
	if t.binary == nil {
		return parseNumbers(values, t.Data)
	}
	for i := range values {
		values[i] = d.decode(t.binary[i*d.size:])
		if !(math.Abs(float64(values[i])) <= math.MaxFloat32) {
			return fmt.Errorf("the input's data must be numbers within float32's range, but value %d is %v", i+1, values[i])
		}
	}
	return nil
}

func parseNumbers(values []float32, validJSON []byte) error {
	i := 0
	for text := range leaves(validJSON) {
		value, err := strconv.ParseFloat(string(text), 32)
		if err != nil {
			return fmt.Errorf("the input's data must be arrays of numbers within float32's range, but value %d is %.40s", i+1, text)
		}
		values[i] = float32(value)
		i++
	}
	return nil
}

// leaves yields the text of each number in arrays nested to any depth, which
// costs far less than building the arrays. Anything else in them yields text that is no number.
func leaves(validJSON []byte) iter.Seq[[]byte] {
	return bytes.FieldsFuncSeq(validJSON, func(r rune) bool { return r == ',' || r == '[' || r == ']' || r <= ' ' })
}
