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

// port is the model's input.
type port struct {
	name   string
	shape  []int // of a batch of one
	sample []int // without the batch
	batch  int   // as the model declares it; 0 if open

	integers bool
}

func (m *model) inputPort(given []int) port {
	stored := map[string]bool{}
	for _, initializer := range m.Graph.Initializers {
		stored[initializer.Name] = true
	}
	first := slices.IndexFunc(m.Graph.Inputs, func(input *onnxpb.Value) bool { return !stored[input.Name] })
	if first < 0 {
		tensor.Fail("the model has no input")
	}
	input := m.Graph.Inputs[first]
	m.checkElement(input)
	dims := input.Type.Tensor.GetShape().GetDims()
	if len(dims) == 0 { // not even the rank is known
		dims = make([]*onnxpb.Dimension, max(len(given), 1)+1)
	}
	p := port{name: input.Name, batch: 1, integers: !input.Type.Tensor.Element.IsFloat()}
	// A single axis is a sample's; so are all if --shape gives them all and no batch of one.
	if whole := len(given) == len(dims); len(dims) > 1 && (!whole || given[0] == 1) {
		p.batch, p.shape = int(min(max(0, dims[0].GetSize()), tensor.Limit)), []int{1}
		if whole {
			given = given[1:]
		}
	}
	for i, dim := range dims[len(p.shape):] {
		size := int(min(dim.GetSize(), tensor.Limit+1))
		switch {
		case given == nil && size <= 0:
			tensor.Fail("the input %q has the open shape %s: give a sample's, without the batch, as in --shape %s",
				input.Name, describe(dims), example(dims[len(p.shape):]))
		case given == nil:
		case len(given) != len(dims)-len(p.shape) || given[i] <= 0 || size > 0 && size != given[i]:
			tensor.Fail("--shape %s does not fit the input %q, whose shape with the batch is %s", joined(given), input.Name, describe(dims))
		default:
			size = given[i]
		}
		p.sample = append(p.sample, size)
	}
	p.shape = append(p.shape, p.sample...)
	return p
}

// checkElement accepts floats, and integers that are only cast to floats.
func (m *model) checkElement(input *onnxpb.Value) {
	element := input.Type.GetTensor().GetElement()
	computed := slices.ContainsFunc(m.Graph.Nodes, func(n *onnxpb.Node) bool {
		return n.Op != "Cast" && slices.Contains(n.Inputs, input.Name)
	})
	if element == onnxpb.Element_UNDEFINED || element == onnxpb.Element_STRING || computed && !element.IsFloat() {
		tensor.Fail("the input %q has the type %v; kiln's networks take floats", input.Name, element)
	}
}

func describe(dims []*onnxpb.Dimension) string {
	words := make([]string, len(dims))
	for i, dim := range dims {
		if words[i] = "?"; dim.GetSize() > 0 {
			words[i] = strconv.FormatInt(dim.Size, 10)
		}
	}
	return "[" + strings.Join(words, ", ") + "]"
}

func example(dims []*onnxpb.Dimension) string {
	sizes := make([]int64, len(dims))
	for i, dim := range dims {
		sizes[i] = cmp.Or(max(0, dim.GetSize()), 224)
	}
	return joined(sizes)
}

func joined[T any](values []T) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(values), "[]"), " ", ",")
}

// readings lists the ways to read the sample's axes, likeliest first.
func (p port) readings() []spec.Input {
	last := len(p.sample) - 1
	if last == 0 || last > 2 {
		return []spec.Input{{Shape: spec.Shape{tensor.Size(p.sample)}}}
	}
	inputs := []spec.Input{
		{Shape: p.sample},
		{Shape: slices.Concat(p.sample[last:], p.sample[:last]), ChannelsLast: true},
	}
	const mostColours = 4
	if last == 2 && p.sample[last] <= mostColours && p.sample[0] > mostColours {
		slices.Reverse(inputs)
	}
	return inputs
}

// normalise puts the user's mean and std before the model's own, and says what results.
func normalise(input *spec.Input, options Options) string {
	own, given := input.Mean != nil, options.Mean != nil || options.Std != nil
	channels := input.Shape[0]
	mean, std := perChannel("--mean", options.Mean, 0, channels), perChannel("--std", options.Std, 1, channels)
	if !(slices.Min(std) > 0) {
		tensor.Fail("--std must be above 0")
	}
	for c := range channels {
		if own {
			mean[c], std[c] = mean[c]+input.Mean[c]*std[c], std[c]*input.Std[c]
		}
		mean[c], std[c] = short(mean[c]), short(std[c])
	}
	if own || given {
		input.Mean, input.Std = mean, std
	}
	switch {
	case given && own:
		return "--mean and --std, then the model's own; the spec's mean and std hold both."
	case given:
		return "(x - mean) / std, from --mean and --std."
	case own:
		return "the model's own, which is now the spec's mean and std."
	}
	return "none assumed; inputs reach the model as they are."
}

func perChannel(flag string, values []float64, otherwise float64, channels int) []float64 {
	switch len(values) {
	case 0:
		return slices.Repeat([]float64{otherwise}, channels)
	case 1, channels:
		return slices.Repeat(values, channels/len(values))
	}
	tensor.Fail("%s has %d values; give one, or one for each of the input's %d channels", flag, len(values), channels)
	return nil
}

// short returns the briefest decimal that is the same float32: 0.1, not 0.10000000149.
func short(x float64) float64 {
	if x == 0 {
		return 0 // and not -0
	}
	brief, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', -1, 32), 64)
	return brief
}
