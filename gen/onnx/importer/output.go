package importer

import (
	"slices"

	"kiln/gen/onnx/onnxpb"
	"kiln/gen/onnx/tensor"
	"kiln/spec"
)

// outputNames lists the outputs that become ports: all but text, such as scikit-learn's labels.
func (m *model) outputNames() (names []string) {
	for _, output := range m.Graph.Outputs {
		if output.Type.GetTensor().GetElement() != onnxpb.Element_STRING && !slices.Contains(names, output.Name) {
			names = append(names, output.Name)
		}
	}
	return names
}

// leave makes a value an output. Its dims have a batch if the value holds one as an axis of its own.
func (t *translation) leave(name string, x value) {
	if _, isUnknown := x.(unknown); isUnknown {
		return
	}
	if _, isConstant := x.(tensor.Tensor); !isConstant && !varies(x) || tensor.Size(shapeOf(x)) == 0 {
		tensor.Fail("it is empty")
	}
	port := spec.Port{Name: name, Type: elementOf(x).PortType(), Dims: append([]int{}, shapeOf(x)...)}
	if port.Type == "" {
		tensor.Fail("it has the type %v, which no port of kiln's has", elementOf(x))
	}
	if c, ok := x.(tensor.Tensor); ok && c.ForTwo != nil && !repeats(c) {
		tensor.Fail(countsSamples)
	}
	axis, sample := forTwoAxis(x), slices.Clone(port.Dims)
	if place := batchOf(x); place.axis != 0 {
		axis = len(port.Dims) + place.axis
	} else if axis < 0 && len(port.Dims) > 0 && (isOwn(x) || t.batch == 1) {
		axis = 0 // fixed, or traced for one sample
	}
	if axis >= 0 && port.Dims[axis] == 1 {
		port.Dims[axis], sample = spec.Batch, slices.Delete(sample, axis, axis+1)
	}
	v := t.viewOf(x)
	l := v.layer
	if size := v.size(); !v.inOrder() || l.Kind == spec.Tensor {
		if len(sample) != 3 { // an image keeps its channels, even if there is one
			sample = layerShapeOf(sample)
		}
		if l = t.arrange(v, sample); l.Kind == spec.Reshape {
			l = l.from[0]
		}
	} else if l.Shape[0] == size {
		l = t.reshape(l, spec.Shape{size})
	}
	t.outputs = append(t.outputs, outlet{port, t.guarded(l, x)})
}

// settleDims gives every port a batch or, if one has none, makes a call one sample. It reports which.
func (t *translation) settleDims() (batched bool) {
	var ports []*spec.Port
	var shapes []spec.Shape
	for _, source := range t.sources {
		input := t.inputs[source]
		if input.Dims = append([]int{}, input.Dims...); t.batch > 0 {
			input.Dims[0] = spec.Batch
		}
		ports, shapes = append(ports, &input.Port), append(shapes, input.CallShape())
	}
	for i, o := range t.outputs {
		ports, shapes = append(ports, &t.outputs[i].Port), append(shapes, o.layer.Shape)
	}
	batched = !slices.ContainsFunc(ports, func(p *spec.Port) bool { return !slices.Contains(p.Dims, spec.Batch) })
	for i, p := range ports {
		if axis := slices.Index(p.Dims, spec.Batch); axis >= 0 && !batched {
			p.Dims[axis] = 1
		} else if slices.Equal(p.Dims, append([]int{spec.Batch}, shapes[i]...)) {
			p.Dims = nil
		}
	}
	return batched
}
