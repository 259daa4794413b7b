package weighttext

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"kiln/runtime/data"
	"kiln/runtime/weights"
	"kiln/spec"
)

// maxText bounds the memory that parsing takes, which is many times the text's size.
const maxText = 32 << 20

// Editor sets tensors from text.
type Editor struct {
	Shapes  map[string][]int // of the tensors that may be set
	Tensors weights.Tensors
}

// Read sets the tensors in a YAML file such as Format writes.
func (e Editor) Read(r io.Reader, filename string) error {
	text, err := io.ReadAll(io.LimitReader(r, maxText+1))
	if err != nil {
		return fmt.Errorf("%s: %w", filename, err)
	}
	if len(text) > maxText {
		return fmt.Errorf("%s: the text is larger than %d MiB; give only the tensors that change", filename, maxText>>20)
	}
	root, err := parse(text)
	if err != nil {
		return fmt.Errorf("%s: %w", filename, err)
	}
	if root.Kind != yaml.MappingNode {
		return fmt.Errorf("%s: expected lines such as `dense1.bias: [0, 1]`", filename)
	}
	var faults []error
	seen := map[string]bool{}
	for pair := range slices.Chunk(root.Content, 2) {
		name := pair[0].Value
		at, err := pair[0], fmt.Errorf("%q is given twice", name)
		if !seen[name] {
			at, err = e.set(pair[0], pair[1])
		}
		if seen[name] = true; err != nil {
			faults = append(faults, fmt.Errorf("%s:%d:%d: %w", filename, at.Line, at.Column, err))
		}
	}
	return errors.Join(faults...)
}

// Assign sets one tensor from NAME=VALUE.
func (e Editor) Assign(assignment string) error {
	split := strings.LastIndex(assignment, "=") // a name may hold one; a value cannot
	if split < 0 {
		return fmt.Errorf("expected NAME=VALUE, such as dense1.bias=0.5, not %q", assignment)
	}
	name := strings.TrimSpace(assignment[:split])
	value, err := parse([]byte(assignment[split+1:]))
	if err != nil {
		return fmt.Errorf("%q: %w", name, err)
	}
	_, err = e.set(&yaml.Node{Value: name}, value)
	return err
}

func parse(text []byte) (*yaml.Node, error) {
	var document yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, errors.New("there are no values")
	} else if err != nil {
		return nil, err
	}
	if err := decoder.Decode(new(yaml.Node)); !errors.Is(err, io.EOF) {
		return nil, errors.New("more text follows the first YAML document")
	}
	return document.Content[0], nil
}

// set takes nested lists, a flat list, or one number for every value. With an
// error it returns the node at fault.
func (e Editor) set(key, value *yaml.Node) (*yaml.Node, error) {
	name := key.Value
	shape, ok := e.Shapes[name]
	if !ok {
		return key, fmt.Errorf("the network has no tensor named %q; it has %s", name, data.List(slices.Sorted(maps.Keys(e.Shapes))))
	}
	size, layout := data.Size(shape), shape
	switch {
	case value.Kind != yaml.SequenceNode:
		layout = nil
	case !slices.ContainsFunc(value.Content, func(item *yaml.Node) bool { return item.Kind == yaml.SequenceNode }):
		layout = []int{size}
	}
	var values []float32
	if at, err := collect(&values, value, layout); err != nil {
		return at, fmt.Errorf("%q has shape %v: %w", name, spec.Shape(shape), err)
	}
	e.Tensors[name] = weights.Tensor{Shape: shape, Data: slices.Repeat(values, size/len(values))}
	return nil, nil
}

func collect(values *[]float32, node *yaml.Node, shape []int) (*yaml.Node, error) {
	if len(shape) == 0 {
		x, err := strconv.ParseFloat(node.Value, 32)
		if node.Kind != yaml.ScalarNode || err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
			return node, fmt.Errorf("expected a finite number, not %s", describe(node))
		}
		*values = append(*values, float32(x))
		return nil, nil
	}
	if node.Kind != yaml.SequenceNode || len(node.Content) != shape[0] {
		return node, fmt.Errorf("expected a list of %d, not %s", shape[0], describe(node))
	}
	for _, item := range node.Content {
		if at, err := collect(values, item, shape[1:]); err != nil {
			return at, err
		}
	}
	return nil, nil
}

func describe(node *yaml.Node) string {
	switch node.Kind {
	case yaml.SequenceNode:
		return fmt.Sprintf("a list of %d", len(node.Content))
	case yaml.ScalarNode:
		return fmt.Sprintf("%.40q", node.Value)
	default:
		return "a map or an alias"
	}
}
