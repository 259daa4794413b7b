package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"kiln/gen/onnx/onnxpb"
	"kiln/gen/onnx/tensor"
	"kiln/spec"
)

// port is one of the model's inputs.
type port struct {
	name    string
	element onnxpb.Element
	dims    []int     // with spec.Batch for an open batch
	values  []float64 // if it is fixed, and so no port of the network
	fault   error     // why it can be neither

	pinned bool   // the model leaves the batch open, and --shape has made it 1
	hint   string // what to do if the open axis that was taken for a batch is none
}

// inputs lists the graph's, less the weights that old exporters name there too.
func (m *model) inputs() []*onnxpb.Value {
	stored := map[string]bool{}
	for _, initializer := range m.Graph.Initializers {
		stored[initializer.Name] = true
	}
	_, inputs := partition(m.Graph.Inputs, func(input *onnxpb.Value) bool { return stored[input.Name] })
	return inputs
}

func newPort(input *onnxpb.Value, given *givenShape, values []float64) port {
	p := port{name: input.Name, element: input.Type.GetTensor().GetElement(), values: values}
	p.fault = tensor.Try(func() {
		if p.element.PortType() == "" {
			tensor.Fail("it has the type %v, which no port of kiln's has", p.element)
		}
		p.resolve(input.Type.Tensor.Shape, given)
		if tensor.Size(p.forOne()) == 0 {
			tensor.Fail("it is empty")
		}
	})
	return p
}

// resolve finds the port's dims from those that the model declares, and those that --shape gives.
func (p *port) resolve(declared *onnxpb.Shape, given *givenShape) {
	for _, dim := range declared.GetDims() {
		size := int(min(dim.GetSize(), tensor.Limit+1))
		if size <= 0 {
			size = spec.Batch
		}
		p.dims = append(p.dims, size)
	}
	if given != nil {
		p.take(given, declared != nil)
		return
	}
	open, _ := partition(tensor.Range(0, len(p.dims)), func(axis int) bool { return p.dims[axis] == spec.Batch })
	switch {
	case declared == nil:
		tensor.Fail("the model does not give its shape: do so, as in --shape '%s=?,3,224,224'", p.name)
	case len(open) > 1:
		tensor.Fail("it has the open shape %s: give the sizes, as in %s", describe(p.dims), p.example(open[0] == 0))
	case len(open) == 1 && (open[0] > 0 || len(p.dims) == 1):
		p.hint = "its open axis was taken for the batch; if it is not that, give its size, as in " + p.example(false)
	}
}

func (p *port) take(given *givenShape, hasRank bool) {
	sizes := given.sizes
	if given.input == "" { // a sample's, unless it has every axis and no batch of one
		batch := spec.Batch
		if len(p.dims) > 0 {
			batch = p.dims[0]
		}
		if len(sizes) != len(p.dims) {
			sizes = slices.Concat([]int{batch}, sizes)
		} else if len(sizes) > 1 && sizes[0] == 1 {
			sizes = slices.Concat([]int{batch}, sizes[1:])
		}
	}
	if hasRank && !slices.EqualFunc(p.dims, sizes, func(own, size int) bool { return own == spec.Batch || own == size }) ||
		slices.Contains(sizes, 0) {
		tensor.Fail("--shape %s does not fit the input, whose shape with the batch is %s", given.text, describe(p.dims))
	}
	p.pinned = len(p.dims) > 0 && p.dims[0] == spec.Batch && sizes[0] == 1
	p.dims = sizes
}

func describe(dims []int) string { return "[" + strings.Join(words(dims), ", ") + "]" }

func words(dims []int) []string {
	all := make([]string, len(dims))
	for i, size := range dims {
		if all[i] = "?"; size != spec.Batch {
			all[i] = strconv.Itoa(size)
		}
	}
	return all
}

func (p port) example(keepsBatch bool) string {
	sizes := slices.Clone(p.dims)
	for axis, size := range sizes {
		if size == spec.Batch && (axis > 0 || !keepsBatch) {
			sizes[axis] = 224
		}
	}
	return fmt.Sprintf("--shape '%s=%s'", strings.Trim(quote(p.name), `"`), strings.Join(words(sizes), ","))
}

func (p port) batchAxis() int { return slices.Index(p.dims, spec.Batch) }

// forOne returns the dims for an open batch of one sample.
func (p port) forOne() []int {
	if axis := p.batchAxis(); axis >= 0 {
		return spec.Shape(p.dims).With(axis, 1)
	}
	return p.dims
}

// constant is the value of an input that --const has fixed.
func (p port) constant() tensor.Tensor {
	shape := p.forOne()
	if count := tensor.Size(shape); len(p.values) != 1 && len(p.values) != count {
		tensor.Fail("--const gives the input %q %d values; give one, or all %d", p.name, len(p.values), count)
	}
	one := tensor.Generate(shape, func(i int) float64 { return p.values[i%len(p.values)] })
	t := converted(one, p.element)
	if !p.element.IsFloat() && !slices.Equal(t.Data, one.Data) {
		tensor.Fail("--const gives the input %q a value that its type, %v, does not have", p.name, p.element)
	}
	if axis := p.batchAxis(); axis >= 0 {
		return t.WithTwo(t.Expand(spec.Shape(shape).With(axis, 2)))
	}
	return t
}

// fixedBatch returns the size that all the ports have on a first axis, or 0.
func fixedBatch(ports []port) (batch int) {
	for _, p := range ports {
		if p.values != nil {
			continue
		}
		if len(p.dims) < 2 || p.batchAxis() >= 0 || p.pinned || p.dims[0] != cmp.Or(batch, p.dims[0]) {
			return 0
		}
		batch = p.dims[0]
	}
	return batch
}

// sample returns the shape of what a call passes for one sample, given the size of a fixed batch.
func (p port) sample(batch int) spec.Shape {
	sample := slices.Clone(p.dims)
	if axis := p.batchAxis(); axis >= 0 {
		sample = slices.Delete(sample, axis, axis+1)
	} else if len(sample) > 1 && sample[0] == max(batch, 1) {
		sample = sample[1:]
	}
	if len(sample) == 0 || len(sample) > spec.MaxRank {
		return layerShapeOf(sample)
	}
	return sample
}

// readings lists the ways to read a sample's axes, likeliest first.
func readings(sample spec.Shape) []spec.Input {
	inputs, last := []spec.Input{{Shape: sample}}, len(sample)-1
	if last == 0 || last > 2 {
		return inputs
	}
	inputs = append(inputs, spec.Input{Shape: slices.Concat(sample[last:], sample[:last]), ChannelsLast: true})
	const mostColours = 4
	if last == 2 && sample[last] <= mostColours && sample[0] > mostColours {
		slices.Reverse(inputs)
	}
	return inputs
}

// enter returns the value of an input that is read in a certain way.
func (t *translation) enter(p port, reading spec.Input) value {
	if p.fault != nil {
		t.problems.add("input", p.name, p.fault.Error())
		return unknown{varies: true}
	}
	if p.values != nil {
		return p.constant()
	}
	reading.Port = spec.Port{Name: p.name, Type: p.element.PortType(), Dims: p.dims}
	source, shape := t.addInput(reading), p.forOne()
	if t.batch > 1 {
		shape = spec.Shape(shape).With(0, 1)
	}
	v := whole(source, shape)
	if channels := reading.Shape[0]; reading.ChannelsLast {
		v = t.reshapeView(whole(source, []int{channels, reading.Shape.Size() / channels}).transposed([]int{1, 0}), shape)
	}
	s := t.resultOf(v, tensor.Tensor{Element: p.element})
	s.shared, s.bound = false, spec.MaxWhole
	if axis := p.batchAxis(); axis >= 0 {
		s.batch = batchPlace{axis - len(shape), 1}
	}
	return s
}
