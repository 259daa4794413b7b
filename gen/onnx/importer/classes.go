package importer

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"kiln/gen/check/oracle"
	"kiln/gen/onnx/onnxpb"
	"kiln/gen/onnx/tensor"
	"kiln/runtime/weights"
	"kiln/spec"
)

// ReadClasses reads names from a list with commas or, if text is a file's
// name, from its lines or its JSON list.
func ReadClasses(text string) ([]string, error) {
	if text == "" {
		return nil, nil
	}
	names := strings.Split(text, ",")
	if content, err := os.ReadFile(text); err == nil {
		content = bytes.TrimPrefix(content, []byte("\ufeff"))
		if json.Unmarshal(content, &names) != nil {
			names = strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' || r == '\r' })
		}
	} else if len(names) == 1 {
		return nil, fmt.Errorf("--classes takes names with commas between them, or a file: %w", err)
	}
	// Published lists repeat names (ImageNet has two cranes), and a spec's must differ.
	var classes []string
	taken := namespace{}
	for _, name := range names {
		if name = strings.TrimSpace(name); name != "" {
			classes = append(classes, taken.claim(name))
		}
	}
	if classes == nil {
		return nil, fmt.Errorf("--classes %s: there are no names in it", text)
	}
	return classes, nil
}

// classify names the classes, and gives the network the loss that makes its
// predictions classes and not plain values.
func (m *model) classify(network *spec.Network, tensors weights.Tensors, given []string) {
	shape := network.Output().Shape
	fits := func(classes []string) bool { return len(shape) == 1 && len(classes) == max(shape[0], 2) }
	if given != nil && !fits(given) {
		tensor.Fail("--classes names %d classes, but the model's output has the shape %v", len(given), []int(shape))
	}
	lists := append([][]string{given}, m.classLists()...)
	chosen := slices.IndexFunc(lists, func(classes []string) bool { return fits(classes) && usable(classes) })
	if chosen < 0 {
		return
	}
	network.Classes, network.Loss = lists[chosen], spec.CrossEntropy
	if shape[0] == 1 || oracle.FinalMeaning(network, tensors) == spec.Probabilities {
		network.Loss = spec.BinaryCrossEntropy
	}
}

// classLists returns the names that the model's metadata and its label outputs
// hold, most trusted first.
func (m *model) classLists() (lists [][]string) {
	metadata := entriesOf(m.Metadata)
	for _, key := range []string{onnxpb.ClassesKey, "names"} {
		// YAML covers a JSON list and the Python dictionary that some exporters write.
		var list []string
		var byIndex map[int]string
		if yaml.Unmarshal([]byte(metadata[key]), &list) != nil && yaml.Unmarshal([]byte(metadata[key]), &byIndex) == nil {
			for i := range len(byIndex) {
				list = append(list, byIndex[i])
			}
		}
		lists = append(lists, list)
	}
	for _, output := range m.Graph.Outputs {
		lists = append(lists, m.labelsBehind(output.Name))
	}
	return append(lists, m.labelsBehind("classes")) // skl2onnx's name for them, where no output shows them
}

// labelsBehind follows a value back to the labels that it holds or is keyed by.
// A search of the graph would find those of an ensemble's members too.
func (m *model) labelsBehind(name string) []string {
	for _, n := range slices.Backward(m.Graph.Nodes) {
		if !slices.Contains(n.Outputs, name) {
			continue
		}
		for _, attribute := range n.Attributes {
			if strings.HasPrefix(attribute.Name, "classlabels_") {
				return labels(attribute.Strings, attribute.Ints)
			}
		}
		if len(n.Inputs) == 0 || !slices.Contains(labelCarriers, n.Op) {
			return nil
		}
		name = n.Inputs[0]
	}
	for _, stored := range m.Graph.Initializers {
		if stored.Name == name {
			return append(labels(stored.Strings, stored.Int64S), labels(nil, stored.Int32S)...)
		}
	}
	return nil
}

// labelCarriers pass on the labels of their first input, or scores in the same order.
var labelCarriers = []string{"Identity", "Cast", "Reshape", "Concat", "ArrayFeatureExtractor", "Normalizer"}

func usable(names []string) bool {
	distinct := slices.Compact(slices.Sorted(slices.Values(names)))
	return len(names) > 0 && len(distinct) == len(names) && distinct[0] != ""
}

func labels[T int32 | int64](texts [][]byte, numbers []T) []string {
	var names []string
	for _, text := range texts {
		names = append(names, string(text))
	}
	for _, number := range numbers {
		names = append(names, strconv.FormatInt(int64(number), 10))
	}
	return names
}
