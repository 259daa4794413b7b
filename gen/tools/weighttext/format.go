// Package weighttext moves weights to and from YAML, to be read and set by hand.
package weighttext

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"kiln/runtime/data"
	"kiln/runtime/weights"
)

// Format writes the named tensors, or all, with digits enough to read back
// exactly. A layer's name stands for all of its tensors.
func Format(tensors weights.Tensors, names []string) ([]byte, error) {
	chosen, err := choose(tensors.Names(), names)
	if err != nil {
		return nil, err
	}
	var text []byte
	for _, name := range chosen {
		key, err := yaml.Marshal(map[string]int{name: 0}) // for its quoting
		if err != nil {
			return nil, err
		}
		tensor := tensors[name]
		text = append(text, bytes.TrimSuffix(key, []byte(" 0\n"))...)
		if len(tensor.Shape) < 2 || len(tensor.Data) <= valuesOnALine {
			text = append(appendList(append(text, ' '), tensor.Data, tensor.Shape, ""), '\n')
			continue
		}
		text = fmt.Appendf(text, " # shape %v\n  ", tensor.Shape)
		text = append(appendList(text, tensor.Data, tensor.Shape, "\n  "), '\n')
	}
	return text, nil
}

// valuesOnALine is the largest matrix that is not given a line for each row.
const valuesOnALine = 4

func choose(all, names []string) ([]string, error) {
	if len(names) == 0 {
		return all, nil
	}
	var chosen []string
	for _, name := range names {
		matches := slices.DeleteFunc(slices.Clone(all), func(tensor string) bool {
			return tensor != name && !strings.HasPrefix(tensor, name+".")
		})
		if len(matches) == 0 {
			return nil, fmt.Errorf("no tensor or layer is named %q; the tensors are %s", name, data.List(all))
		}
		chosen = append(chosen, slices.DeleteFunc(matches, func(tensor string) bool { return slices.Contains(chosen, tensor) })...)
	}
	return chosen, nil
}

// appendList nests values by shape. Rows after the first start with newline, if there is one.
func appendList(text []byte, values []float32, shape []int, newline string) []byte {
	if len(shape) == 0 {
		return strconv.AppendFloat(text, float64(values[0]), 'g', -1, 32)
	}
	separator := ", "
	if len(shape) > 1 && newline != "" {
		newline += " "
		separator = "," + newline
	}
	text = append(text, '[')
	for i := range shape[0] {
		if i > 0 {
			text = append(text, separator...)
		}
		size := len(values) / shape[0]
		text = appendList(text, values[i*size:][:size], shape[1:], newline)
	}
	return append(text, ']')
}
