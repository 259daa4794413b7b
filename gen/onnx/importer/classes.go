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

	"kiln/gen/onnx/onnxpb"
	"kiln/gen/onnx/tensor"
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
func (m *model) classify(network *spec.Network, given []string) {
	classes := given
	if classes == nil {
		classes = m.classes()
	}
	last := network.Output()
	outputs := last.Shape.Size()
	switch fits := len(last.Shape) == 1 && len(classes) == max(outputs, 2); {
	case !fits && given != nil:
		tensor.Fail("--classes names %d classes, but the model's output has the shape %v", len(given), []int(last.Shape))
	case !fits:
	case outputs == 1 || last.Activation.Name == spec.Sigmoid:
		network.Classes, network.Loss = classes, spec.BinaryCrossEntropy
	default:
		network.Classes, network.Loss = classes, spec.CrossEntropy
	}
}

// classes returns the names that the model's metadata or its label outputs hold.
func (m *model) classes() []string {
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
		if usable(list) {
			return list
		}
	}
	for _, n := range m.Graph.Nodes {
		for _, attribute := range n.Attributes {
			if slices.Contains([]string{"classlabels_strings", "classlabels_int64s", "classlabels_ints"}, attribute.Name) {
				return labels(attribute.Strings, attribute.Ints)
			}
		}
	}
	for _, stored := range m.Graph.Initializers {
		if stored.Name == "classes" { // skl2onnx without a ZipMap
			return append(labels(stored.Strings, stored.Int64S), labels(nil, stored.Int32S)...)
		}
	}
	return nil
}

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
