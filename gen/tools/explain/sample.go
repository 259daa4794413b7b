package explain

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"kiln/gen/check/oracle"
	"kiln/runtime/model"
	"kiln/spec"
)

// Sample is as the user typed it. What is empty is made up.
type Sample struct {
	Input  string // numbers between commas
	Target string // likewise, or a class's name or index
}

func (s Sample) resolve(net *spec.Network) (input []float64, targets oracle.Targets, err error) {
	if input, err = s.input(net.InputSize()); err != nil {
		return nil, targets, fmt.Errorf("the input %w", err)
	}
	if targets, err = s.targets(net); err != nil {
		return nil, targets, fmt.Errorf("the target %w", err)
	}
	return input, targets, nil
}

func (s Sample) input(size int) ([]float64, error) {
	if s.Input != "" {
		return numbers(s.Input, size)
	}
	probe, input := make([]float32, size), make([]float64, size)
	model.Probe(0, probe)
	for i, x := range probe {
		input[i] = math.Ceil(100*float64(x)) / 100 // few digits, for working by hand
	}
	return input, nil
}

func (s Sample) targets(net *spec.Network) (oracle.Targets, error) {
	outputs := net.Output().Shape.Size()
	class := slices.Index(net.Classes, s.Target)
	index, notIndex := strconv.Atoi(s.Target)
	switch {
	case s.Target == "" && outputs == 1:
		return oracle.Targets{Values: []float64{1}}, nil
	case s.Target == "":
		class = 0
	case class >= 0:
	case outputs == 1 || notIndex != nil:
		values, err := numbers(s.Target, outputs)
		return oracle.Targets{Values: values}, err
	case index < 0 || index >= outputs:
		return oracle.Targets{}, fmt.Errorf("is class %d, but the classes are 0 to %d", index, outputs-1)
	default:
		class = index
	}
	return oracle.Targets{Classes: []int{class}}, nil
}

func numbers(text string, count int) ([]float64, error) {
	var values []float64
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(", []", r) }) {
		x, err := strconv.ParseFloat(word, 64)
		if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
			return nil, fmt.Errorf("holds %q, which is not a finite number", word)
		}
		values = append(values, x)
	}
	if len(values) != count {
		return nil, fmt.Errorf("has %d numbers, and the network needs %d", len(values), count)
	}
	return values, nil
}
