package model

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"kiln/runtime/data"
)

// Number is a type that a tensor's values may have.
type Number interface {
	float32 | int64 | int32 | int16 | int8 | uint16 | uint8
}

// ErrNilTensors refuses a call that has nowhere to read or write.
var ErrNilTensors = errors.New("the inputs and the outputs of Run must not be nil")

// Extent is what a caller's tensor says of its size.
type Extent struct {
	Shape  []int
	Values int
}

// Call takes tensors through the network: Begin, Give each input in turn, Take
// each output in turn, and End. It packs them into records and back. No output is
// written until every input has been read, so they may share memory, and none if the call fails.
type Call struct {
	model   *Model // of the size that the inputs have
	samples int
	err     error

	given, taken    cursor
	inputs, outputs []float32 // records, in the caller's memory or in the spare
	spareInputs     []float32
	spareOutputs    []float32
	written         []span // the shapes and values of the outputs so far
}

// cursor is the next port, and where it starts in a record.
type cursor struct{ port, offset int }

func (c *cursor) next(ports []data.Port) (port *data.Port, offset int) {
	port, offset = &ports[c.port], c.offset
	c.port, c.offset = c.port+1, offset+port.Size()
	return port, offset
}

// Begin checks the extent of each input, and starts a call.
func (m *Model) Begin(inputs ...Extent) (*Call, error) {
	place, err := data.ChooseSize(m.inputsBySize, func(i int) []int { return inputs[i].Shape }, (*data.Port).Takes)
	if err != nil {
		return nil, err
	}
	size := m.sizes[place]
	samples, err := size.countSamples(inputs)
	if err != nil {
		return nil, err
	}
	c := size.newCall()
	c.samples = samples
	return c, nil
}

func (m *Model) newCall() *Call {
	if c, ok := m.calls.Get().(*Call); ok {
		return c
	}
	return &Call{model: m}
}

// countSamples returns the size of the batch, on which every port must agree.
func (m *Model) countSamples(inputs []Extent) (int, error) {
	ports, samples := m.about.Inputs, 0
	for i, input := range inputs {
		port, count := &ports[i], 1
		if axis := port.BatchAxis(); axis >= 0 {
			count = input.Shape[axis]
		}
		if size := port.Size(); input.Values%size != 0 || input.Values/size != count {
			return 0, fmt.Errorf("input %q has %d values, but its shape %s holds %.0f", port.Name, input.Values, data.ShapeText(input.Shape), float64(count)*float64(size))
		}
		if i > 0 && count != samples {
			return 0, fmt.Errorf("input %q has a batch of %d, but input %q has one of %d", port.Name, count, ports[0].Name, samples)
		}
		samples = count
	}
	for i := range m.about.Outputs {
		if port := &m.about.Outputs[i]; samples != 1 && port.BatchAxis() < 0 {
			return 0, fmt.Errorf("input %q has a batch of %d, but output %q has no axis for a batch, so a call takes one sample", ports[0].Name, samples, port.Name)
		}
	}
	return samples, nil
}

// End returns the call's error, if it had one. The call must not be used again.
func (c *Call) End() error {
	err := c.err
	clear(c.written)
	*c = Call{model: c.model, spareInputs: c.spareInputs, spareOutputs: c.spareOutputs, written: c.written[:0]}
	c.model.calls.Put(c)
	return err
}

// Give hands over the next input's values.
func Give[T Number](c *Call, values []T) {
	ports := c.model.about.Inputs
	port, offset := c.given.next(ports)
	if c.err == nil {
		c.err = checkInput(port, values)
	}
	floats, areFloats := any(values).([]float32)
	switch {
	case c.err != nil:
	case areFloats && c.isRecords(ports):
		c.inputs = floats
	default:
		c.inputs = resize(&c.spareInputs, c.samples*c.model.inputSize)
		c.eachRun(port, offset, c.model.inputSize, func(tensor, record, length int) {
			convert(c.inputs[record:][:length], values[tensor:][:length])
		})
	}
}

func checkInput[T Number](port *data.Port, values []T) error {
	if port.Type == data.Float32 {
		return nil
	}
	least, greatest := port.Range()
	for i, value := range values {
		if whole := int64(value); whole < least || whole > greatest || T(whole) != value {
			return port.CheckValue(float64(value), i)
		}
	}
	return nil
}

// Take returns the next output, in the memory of the shape and the values that
// it is given if they have room that no earlier output took. The first runs the network.
func Take[T Number](c *Call, shape []int, values []T) ([]int, []T) {
	ports := c.model.about.Outputs
	port, offset := c.taken.next(ports)
	if c.err != nil {
		return shape, values
	}
	result := reserve(c, values, c.samples*port.Size())
	floats, areFloats := any(result).([]float32)
	inPlace := areFloats && c.isRecords(ports) && port.Type == data.Float32 && !spanOf(floats).overlaps(spanOf(c.inputs))
	switch {
	case inPlace:
		c.run(floats)
	case offset == 0:
		c.run(resize(&c.spareOutputs, c.samples*c.model.resultSize))
	}
	if c.err != nil {
		return shape, values
	}
	if !inPlace {
		c.eachRun(port, offset, c.model.resultSize, func(tensor, record, length int) {
			convert(result[tensor:][:length], c.outputs[record:][:length])
		})
	}
	return port.AppendShape(reserve(c, shape, len(port.Dims))[:0], c.samples), result
}

// GiveBools is Give for truth values.
func GiveBools(c *Call, values []bool) { Give(c, reinterpret[uint8](values)) }

// TakeBools is Take for truth values.
func TakeBools(c *Call, shape []int, values []bool) ([]int, []bool) {
	shape, bytes := Take(c, shape, reinterpret[uint8](values))
	return shape, reinterpret[bool](bytes)
}

func (c *Call) run(outputs []float32) {
	c.outputs, c.err = outputs, c.model.Engine.Forward(outputs, c.inputs)
	if c.err == nil {
		c.err = c.model.convertOutputs(outputs)
	}
}

// isRecords reports whether there is one port, whose tensor is laid out as records are.
func (c *Call) isRecords(ports []data.Port) bool {
	before, _ := ports[0].Runs()
	return len(ports) == 1 && (before == 1 || c.samples == 1)
}

// eachRun visits the runs of values that lie together both in a port's tensor and in the records.
func (c *Call) eachRun(port *data.Port, offset, recordSize int, visit func(tensor, record, length int)) {
	runs, length := port.Runs()
	if c.samples == 1 {
		runs, length = 1, runs*length
	}
	for run := range runs {
		for sample := range c.samples {
			visit((run*c.samples+sample)*length, sample*recordSize+offset+run*length, length)
		}
	}
}

func convert[To, From Number](dst []To, src []From) {
	if same, ok := any(src).([]To); ok {
		copy(dst, same)
		return
	}
	for i, x := range src {
		dst[i] = To(x)
	}
}

// resize gives a slice a length, in its own memory if that has room, and returns it.
func resize[T any](values *[]T, length int) []T {
	*values = slices.Grow((*values)[:0], length)[:length]
	return *values
}

// reserve is resize for an output, which moves to new memory rather than overwrite an earlier one.
func reserve[T any](c *Call, values []T, length int) []T {
	if slices.ContainsFunc(c.written, spanOf(resize(&values, length)).overlaps) {
		values = make([]T, length)
	}
	c.written = append(c.written, spanOf(values))
	return values
}

// span is the memory of a slice of any type.
type span struct {
	start unsafe.Pointer
	bytes uintptr
}

func spanOf[T any](values []T) span {
	return span{unsafe.Pointer(unsafe.SliceData(values)), uintptr(len(values)) * unsafe.Sizeof(values[0])}
}

func (a span) overlaps(b span) bool {
	return max(uintptr(a.start), uintptr(b.start)) < min(uintptr(a.start)+a.bytes, uintptr(b.start)+b.bytes)
}

// reinterpret views truth values as the bytes 0 and 1, or the reverse.
func reinterpret[To, From bool | uint8](values []From) []To {
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(values))), cap(values))[:len(values)]
}
