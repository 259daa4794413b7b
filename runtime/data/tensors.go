package data

import (
	"fmt"
	"slices"
	"strings"
)

// ByPort reports whether the network takes anything but one input of floats with its samples
// in a row. Arrays for it are then found by its ports' names, and their numbers are taken as they are.
func (e *Encoding) ByPort() bool {
	return len(e.Inputs) > 1 || len(e.Inputs) == 1 && (e.Inputs[0].Type != Float32 || e.Inputs[0].BatchAxis() > 0)
}

// NeedsEveryInput returns the error for data that can fill only one input.
func (e *Encoding) NeedsEveryInput() error {
	var names []string
	for _, port := range e.Inputs {
		names = append(names, port.Name)
	}
	return fmt.Errorf("the network's inputs are %s; give an .npz file with an array of each name", List(names))
}

// Tensor is one input's values for some samples, in row-major order.
type Tensor interface {
	Dims() []int
	// Read fills dst with the values from first on.
	Read(first int, dst []float32)
}

// Records is a tensor for each input, seen as samples.
type Records struct {
	Len int

	size    int // the place among the encoding's Sizes of the one that they have
	ports   []Port
	tensors []Tensor
}

// NewRecords checks the tensors' shapes. Each is its port's or one sample's or, if
// the port has no batch, that of several calls' tensors stacked.
func NewRecords(e *Encoding, tensors []Tensor) (*Records, error) {
	var sizes [][]Port
	for _, size := range e.Sizes() {
		sizes = append(sizes, size.Inputs)
	}
	size, err := ChooseSize(sizes, func(i int) []int { return tensors[i].Dims() }, (*Port).holdsSamples)
	if err != nil {
		return nil, err
	}
	r, err := RecordsAt(sizes[size], tensors)
	if err == nil {
		r.size = size
	}
	return r, err
}

// RecordsAt is NewRecords for tensors whose shapes are known to fit some ports.
func RecordsAt(ports []Port, tensors []Tensor) (*Records, error) {
	r := &Records{ports: ports, tensors: tensors}
	for i, tensor := range tensors {
		count := Size(tensor.Dims()) / r.ports[i].Size()
		if i > 0 && count != r.Len {
			return nil, fmt.Errorf("input %q has a batch of %d, but input %q has one of %d", r.ports[i].Name, count, r.ports[0].Name, r.Len)
		}
		r.Len = count
	}
	return r, nil
}

func (p *Port) holdsSamples(shape []int) bool {
	sample := Squeeze(p.SampleShape())
	return p.Takes(shape) || slices.Equal(Squeeze(shape), sample) ||
		p.BatchAxis() <= 0 && len(shape) > 0 && slices.Equal(Squeeze(shape[1:]), sample)
}

// Sample writes a sample's record into dst.
func (r *Records) Sample(sample int, dst []float32) {
	for i, tensor := range r.tensors {
		runs, length := r.ports[i].Runs()
		for run := range runs {
			tensor.Read((run*r.Len+sample)*length, dst[:length])
			dst = dst[length:]
		}
	}
}

// Each yields every sample, named after a file and numbered from first. Their values are reused.
func (r *Records) Each(name string, first int, yield func(Sample) error) error {
	values := make([]float32, RecordSize(r.ports))
	for i := range r.Len {
		r.Sample(i, values)
		if err := yield(Sample{Name: fmt.Sprintf("%s[%d]", name, first+i), Values: values, Size: r.size}); err != nil {
			return err
		}
	}
	return nil
}

// ChooseSize returns the first size at which every input's shape fits its port.
func ChooseSize(sizes [][]Port, shapeOf func(input int) []int, fits func(*Port, []int) bool) (int, error) {
	countFitting := func(ports []Port) (count int) {
		for count < len(ports) && fits(&ports[count], shapeOf(count)) {
			count++
		}
		return count
	}
	culprit := 0 // the input at which the sizes that fit longest stop fitting
	for size, ports := range sizes {
		count := countFitting(ports)
		if count == len(ports) {
			return size, nil
		}
		culprit = max(culprit, count)
	}
	var wanted []string
	for _, ports := range sizes {
		if text := ports[culprit].ShapeText(); countFitting(ports) == culprit && !slices.Contains(wanted, text) {
			wanted = append(wanted, text)
		}
	}
	return 0, fmt.Errorf("input %q has the shape %s, but the network takes %s", sizes[0][culprit].Name, ShapeText(shapeOf(culprit)), strings.Join(wanted, " or "))
}

// Squeeze returns a shape without its axes of size 1.
func Squeeze(shape []int) []int {
	return slices.DeleteFunc(slices.Clone(shape), func(n int) bool { return n == 1 })
}

// Floats is a Tensor in memory.
type Floats struct {
	Shape  []int
	Values []float32
}

// Dims returns the shape.
func (f Floats) Dims() []int { return f.Shape }

// Read fills dst with the values from first on.
func (f Floats) Read(first int, dst []float32) { copy(dst, f.Values[first:]) }
