package parameters

import (
	"encoding/json"
	"fmt"
	"slices"

	"kiln/runtime/data"
	"kiln/spec"
)

// LayersKey is where the metadata of weights says what the network that trained them computed.
const LayersKey = "kiln.layers"

// RecordLayers notes in weights' metadata that they are this network's.
func RecordLayers(net *spec.Network, metadata map[string]string) {
	text, _ := json.Marshal(computationOf(net)) // it holds only strings and integers
	metadata[LayersKey] = string(text)
}

// Adopt makes the record of weights that kiln trained say that they are this network's.
func Adopt(net *spec.Network, metadata map[string]string) error {
	if _, found := metadata[LayersKey]; found {
		RecordLayers(net, metadata)
	}
	e, err := data.Recorded(metadata)
	if err != nil || e == nil || e.InputScaling == nil {
		return err
	}
	e.InputScaling = InputScaling(net)
	return e.Save(metadata)
}

// InputScaling returns the mean and std under the network's input.
func InputScaling(net *spec.Network) *data.InputScaling {
	return &data.InputScaling{Mean: net.Input().Mean, Std: net.Input().Std}
}

// CheckInputScaling refuses a mean and std other than those that were recorded, if any were.
func CheckInputScaling(net *spec.Network, then *data.InputScaling) error {
	// Each is repeated for every channel, of which a flat input of another size has more.
	same := func(a, b []float64) bool {
		return slices.Equal(a, b) || len(a) != len(b) && slices.Equal(slices.Compact(slices.Clone(a)), slices.Compact(slices.Clone(b)))
	}
	if now := InputScaling(net); then != nil && (!same(then.Mean, now.Mean) || !same(then.Std, now.Std)) {
		return fmt.Errorf("the weights were trained with %s under input, but the spec has %s; %s", describeScaling(then), describeScaling(now), ifItIsMeant)
	}
	return nil
}

func describeScaling(s *data.InputScaling) string {
	if s.Mean == nil && s.Std == nil {
		return "no mean and std"
	}
	const most = 8
	if len(s.Mean) > most && len(s.Std) > most {
		return fmt.Sprintf("mean %v... and std %v...", s.Mean[:most], s.Std[:most])
	}
	return fmt.Sprintf("mean %v and std %v", s.Mean, s.Std)
}

const ifItIsMeant = "if the change is meant, train again, or keep the weights as they are with `kiln weights set SPEC -w WEIGHTS --adopt -o NEW`"

// checkRecord refuses a network that would compute something else than the one that trained the weights.
func checkRecord(net *spec.Network, metadata map[string]string) error {
	e, err := data.Recorded(metadata)
	if err == nil && e != nil {
		err = CheckInputScaling(net, e.InputScaling)
	}
	text, found := metadata[LayersKey]
	if err != nil || !found {
		return err
	}
	then := new(computation)
	if json.Unmarshal([]byte(text), then) != nil || !then.isSound() {
		return fmt.Errorf("the weights' %s metadata is damaged", LayersKey)
	}
	c := &comparison{then, computationOf(net), map[[2]int]string{}}
	if difference := c.first(); difference != "" {
		return fmt.Errorf("%s; %s", difference, ifItIsMeant)
	}
	return nil
}

func (c *computation) isSound() bool {
	for i, s := range c.Steps {
		if slices.ContainsFunc(s.From, func(from int) bool { return from < 0 || from >= i }) {
			return false
		}
	}
	return c.Result >= 0 && c.Result < len(c.Steps)
}

// comparison finds where two computations part.
type comparison struct {
	then, now *computation
	known     map[[2]int]string // the difference between two steps, or ""
}

// first looks at all that leads to each layer with tensors, and then to the result.
func (c *comparison) first() string {
	named := map[string]int{}
	for j, s := range c.now.Steps {
		named[s.Name] = j
	}
	for i, s := range c.then.Steps {
		if j, found := named[s.Name]; found && s.Name != "" {
			if difference := c.between(i, j); difference != "" {
				return fmt.Sprintf("at or before layer %q, %s", s.Name, difference)
			}
		}
	}
	difference := c.between(c.then.Result, c.now.Result)
	if difference == "" || c.givesAnotherPart() {
		return ""
	}
	return "at the output, " + difference
}

// givesAnotherPart reports whether the trained result is still computed, and the main output
// is something else, such as an earlier layer or an argmax, and not just that result distorted.
func (c *comparison) givesAnotherPart() bool {
	main := c.now.Steps[c.now.Result]
	for j := range c.now.Steps {
		if c.between(c.then.Result, j) == "" {
			return !main.Activation || main.From[0] != j
		}
	}
	return false
}

func (c *comparison) between(i, j int) string {
	then, now := c.then.Steps[i], c.now.Steps[j]
	if then.Does != now.Does || then.Name != now.Name || len(then.From) != len(now.From) || then.Options != now.Options && (!then.Whole || !now.Whole) {
		return fmt.Sprintf("the weights were trained with %v, but the spec has %v", then, now)
	}
	difference, found := c.known[[2]int{i, j}]
	for k := 0; !found && difference == "" && k < len(then.From); k++ {
		difference = c.between(then.From[k], now.From[k])
	}
	c.known[[2]int{i, j}] = difference
	return difference
}
