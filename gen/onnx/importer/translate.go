package importer

import (
	"slices"

	"kiln/gen/onnx/onnxpb"
	"kiln/gen/onnx/tensor"
	"kiln/spec"
)

// The bounds of the work on one model, with its functions expanded.
const (
	mostNodes  = 100_000
	mostFolded = 4 * tensor.Limit // values in all the constants that nodes compute
)

// value is what a node computes: a tensor.Tensor if it is constant, a *signal
// if it depends on the input, or unknown. An input that is left out is nil.
type value any

// unknown follows from a node that was refused.
type unknown struct{}

// translation is one run through the graph.
type translation struct {
	builder
	model    *model
	batch    int // as the model declares it; 0 if open
	problems problems
	nodes    int // evaluated so far
	folded   int // values of constants computed so far
	signals  int // made so far
}

func (m *model) translate(port port, input spec.Input) *translation {
	t := &translation{model: m, batch: port.batch}
	t.start(input)
	sample := t.whole(t.source, port.shape)
	if input.ChannelsLast {
		sample.places = t.whole(t.source, input.Shape).places.Matrix([]int{0}).Transpose([]int{1, 0}).Reshape(port.shape...)
	}
	top := t.newScope(nil, m.Graph.Nodes, m.Graph.Initializers)
	top.opset = opsetOf(m.Opsets, newestOpset)
	if top.values[port.name] = t.signal(sample); port.batch == 0 {
		withBatch(top.values[port.name], batchPlace{axis: -len(port.shape), inner: 1})
	}
	switch output := top.get(m.output()).(type) {
	case *signal:
		if err := tensor.Try(func() { t.finish(t.lower(output)) }); err != nil {
			t.problems.add("output", m.output(), err.Error())
		}
	default:
		if len(t.problems) == 0 {
			tensor.Fail("the model's output does not depend on its input")
		}
	}
	return t
}

// scope holds the names of a graph, a branch or a call of a function. Nodes
// run when their result is asked for, so those that feed only other outputs
// never do.
type scope struct {
	*translation
	parent    *scope
	opset     int
	values    map[string]value
	stored    map[string]*onnxpb.Tensor
	producers map[string]*onnxpb.Node
	started   map[*onnxpb.Node]bool
	arguments map[string]*onnxpb.Attribute // of the function being called
}

func (t *translation) newScope(parent *scope, nodes []*onnxpb.Node, initializers []*onnxpb.Tensor) *scope {
	s := &scope{
		translation: t, parent: parent, values: map[string]value{}, stored: map[string]*onnxpb.Tensor{},
		producers: map[string]*onnxpb.Node{}, started: map[*onnxpb.Node]bool{},
	}
	if parent != nil {
		s.opset, s.arguments = parent.opset, parent.arguments
	}
	if t.nodes += len(nodes) + len(initializers); t.nodes > mostNodes {
		tensor.Fail("the model has more than %d nodes and constants", mostNodes)
	}
	for _, stored := range initializers {
		s.stored[stored.Name] = stored
	}
	for _, n := range nodes {
		for _, name := range n.Outputs {
			s.producers[name] = n
		}
	}
	return s
}

func (s *scope) get(name string) value {
	switch producer := s.producers[name]; {
	case name == "":
		return nil
	case s.values[name] != nil:
	case s.stored[name] != nil:
		return s.model.constant(s.stored[name])
	case producer != nil:
		if !s.started[producer] {
			s.started[producer] = true
			s.run(producer)
		}
		if s.values[name] == nil {
			s.problems.add(producer.Op, label(producer), "its output "+quote(name)+" is one that kiln does not compute")
			s.values[name] = unknown{}
		}
	case s.parent != nil:
		return s.parent.get(name)
	case slices.ContainsFunc(s.model.Graph.Inputs, func(input *onnxpb.Value) bool { return input.Name == name }):
		s.problems.add("input", name, "kiln's networks have only one")
		s.values[name] = unknown{}
	default:
		tensor.Fail("the graph is damaged: nothing computes %s", quote(name))
	}
	return s.values[name]
}

// run evaluates a node. If it is refused, the run goes on, to find the others.
func (s *scope) run(source *onnxpb.Node) {
	source = s.fuse(source)
	n := &node{scope: s, Node: source}
	for _, name := range source.Inputs {
		n.inputs = append(n.inputs, s.get(name))
	}
	var results []value
	if err := tensor.Try(func() { results = n.evaluate() }); err != nil {
		s.problems.add(source.Op, label(source), err.Error())
	}
	for i, name := range source.Outputs {
		if results == nil {
			s.values[name] = unknown{}
		} else if i < len(results) {
			s.values[name] = results[i]
		}
		if t, ok := s.values[name].(tensor.Tensor); ok {
			s.folded += len(t.Data)
		}
	}
	if s.folded > mostFolded {
		tensor.Fail("the model computes more than %d constant values", mostFolded)
	}
}

// evaluate returns the node's outputs, or nil if they are unknown.
func (n *node) evaluate() []value {
	for _, function := range n.model.Functions {
		if function.Name == n.Op && function.Domain == n.Domain && function.Overload == n.Overload {
			return n.call(function)
		}
	}
	operator := operatorOf(n.Domain, n.Op)
	if slices.ContainsFunc(n.inputs, func(input value) bool { _, is := input.(unknown); return is }) {
		if kernel := n.ints("kernel_shape"); len(kernel) > 2 && slices.Min(kernel) > 1 {
			tensor.Fail(tooManyAxes)
		}
		return nil
	}
	return n.apart(operator)
}

func outputsOf(result value) []value {
	if several, ok := result.([]value); ok {
		return several
	}
	return []value{result}
}

func (n *node) call(function *onnxpb.Function) []value {
	body := n.newScope(nil, function.Nodes, nil)
	body.opset, body.arguments = opsetOf(function.Opsets, n.opset), map[string]*onnxpb.Attribute{}
	for _, attribute := range function.Defaults {
		body.arguments[attribute.Name] = attribute
	}
	for _, attribute := range n.Attributes {
		if resolved := n.attribute(attribute.Name); resolved != nil {
			body.arguments[attribute.Name] = resolved
		}
	}
	for i, name := range function.Inputs {
		body.values[name] = absent{}
		if n.has(i) {
			body.values[name] = n.inputs[i]
		}
	}
	results := make([]value, len(function.Outputs))
	for i, name := range function.Outputs {
		results[i] = body.get(name)
	}
	return results
}

// absent stands for an argument that a function's caller left out.
type absent struct{}

// branch follows the side of an If that its constant condition picks.
func branch(n *node) value {
	side := "then_branch"
	if n.constant(0).Item() == 0 {
		side = "else_branch"
	}
	graph := n.attribute(side).GetG()
	if len(graph.GetOutputs()) == 0 {
		tensor.Fail("it has no %s", side)
	}
	body := n.newScope(n.scope, graph.Nodes, graph.Initializers)
	results := make([]value, len(graph.Outputs))
	for i, output := range graph.Outputs {
		results[i] = body.get(output.Name)
	}
	return results
}
