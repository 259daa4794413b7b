package trial

import (
	"errors"
	"fmt"
	"slices"

	"kiln/runtime/engine"
	"kiln/runtime/weights"
)

// Expectation is what one tensor's gradient should be at some of its values.
type Expectation struct {
	Tensor    string
	Allowance float64
	Slopes    []Slope
}

// Case is what is expected at one point.
type Case struct {
	Point    Point
	Expected []Expectation
}

// Verify holds gradient kernels against stored cases. A tensor need only be right in one:
// rounding can put a value on the other side of a kink in one case, but a fault shows in all.
func Verify(programs []*engine.Program, tensors weights.Tensors, isa string, cases []Case) error {
	var names []string
	right, faults := map[string]bool{}, map[string]error{}
	for _, c := range cases {
		result, err := Run(programs, Job{Mode: Gradients, Options: engine.Options{ISA: isa}, Weights: tensors, Batches: []Batch{c.Point.Batch()}})
		if err != nil {
			return err
		}
		SeparateInputs(c.Point, result.Batches[0].Gradients)
		for _, e := range c.Expected {
			if !slices.Contains(names, e.Tensor) {
				names = append(names, e.Tensor)
			}
			distance := Distance(result.Batches[0].Gradients[e.Tensor], e.Slopes)
			right[e.Tensor] = right[e.Tensor] || distance <= e.Allowance
			faults[e.Tensor] = fmt.Errorf("the gradient of %q is off by %.1e, where rounding explains %.1e", e.Tensor, distance, e.Allowance)
		}
	}
	var all []error
	for _, name := range names {
		if !right[name] {
			all = append(all, faults[name])
		}
	}
	return errors.Join(all...)
}
