// Package gradcheck holds the gradients of generated kernels against central differences,
// which the oracle takes in float64.
package gradcheck

import (
	"fmt"
	"slices"

	"kiln/gen/check/harness"
	"kiln/gen/check/oracle"
	"kiln/gen/check/randomspec"
	"kiln/gen/compiler"
	"kiln/gen/parameters"
	"kiln/runtime/child/trial"
	"kiln/runtime/engine"
	"kiln/runtime/weights"
	"kiln/spec"
)

// Options say where the gradients are checked.
type Options struct {
	Weights weights.Tensors // nil for random ones
	Seed    uint64
	ISA     string // "" for $KILN_ISA, or the best
	Fault   string // a layer whose backward pass is made 1% wrong, to try the check itself

	untuned bool
}

// points is how many batches a tensor gets before it is called wrong, and again how many at
// other weights. Rounding can put a value on the other side of a kink in one; a fault shows in all.
const points = 3

// kernels runs a batch forward and back through a network's generated code.
type kernels func(trial.Job) (*trial.Result, error)

// Check builds the network's backward pass and checks it. If it is wrong, the report names the layer.
func Check(net *spec.Network, options Options) (*Report, error) {
	isa, err := kernelSet(net, options.ISA)
	if err != nil {
		return nil, err
	}
	// As in training, the first weights decide on the kernels: also for random weights, and for parts of the network.
	options.ISA, options.untuned = isa, options.Weights != nil && !engine.AllowsTuning(parameters.Only(net, options.Weights))
	if options.Fault != "" && !hasLayer(net, options.Fault) {
		return nil, fmt.Errorf("%s has no layer named %q to plant a fault in", net.Name, options.Fault)
	}
	report, err := buildAndCompare(net, options, fullEffort)
	if err == nil && report.count(Wrong) > 0 {
		report.Culprit, err = blame(net, report, func(part *spec.Network) (*Report, error) { return buildAndCompare(part, options, 0) })
	}
	return report, err
}

// kernelSet resolves the user's choice, or without one names the set that training would use.
func kernelSet(net *spec.Network, choice string) (string, error) {
	if choice != "" {
		return engine.Choose(choice)
	}
	set, err := compiler.Native(net, compiler.Options{Mode: compiler.Gradients})
	return set.Name, err
}

func buildAndCompare(net *spec.Network, options Options, effort float64) (*Report, error) {
	var builder harness.Builder
	net = trainable(net)
	if !hasLayer(net, options.Fault) {
		options.Fault = "" // it lies beyond this part of the network
	}
	if options.Weights != nil {
		options.Weights = parameters.Only(net, options.Weights)
	}
	index, err := builder.Add(net, compiler.Options{Mode: compiler.Gradients, ISAs: []string{options.ISA}, Here: !options.untuned, Fault: options.Fault})
	if err != nil {
		return nil, err
	}
	child, err := builder.Build()
	if err != nil {
		return nil, err
	}
	defer child.Close()
	return compare(net, options, effort, func(job trial.Job) (*trial.Result, error) { return child.Run(index, job) })
}

func hasLayer(net *spec.Network, name string) bool {
	return slices.ContainsFunc(net.Layers, func(l *spec.Layer) bool { return l.Name == name })
}

// trainable gives a network what its backward pass is generated from. The batch
// stays the spec's where it can, since the kernels that training runs depend on it.
func trainable(net *spec.Network) *spec.Network {
	const usualBatch, largestBatch = 8, 256
	copied, train := *net, spec.Train{Optimizer: spec.SGD, Rates: []float64{0}, Batch: usualBatch, Epochs: 1}
	if net.Train != nil {
		train.Batch = min(net.Train.Batch, largestBatch)
	}
	copied.Train, copied.OtherSizes = &train, nil
	return &copied
}

// compare checks every tensor at the given weights. Those that cannot be checked there,
// for kinks, for rounding or for want of a gradient, are tried at random weights.
func compare(net *spec.Network, options Options, effort float64, run kernels) (*Report, error) {
	report := &Report{Network: net.Name, ISA: options.ISA, Samples: samplesFor(net), Rows: rowsOf(net)}
	pending, tensors := slices.Clone(report.Rows), options.Weights
	for attempt := range uint64(2 * points) {
		for _, row := range pending {
			if attempt == points {
				row.RandomWeights, row.skippedBefore = options.Weights != nil, row.Skipped
			}
		}
		if len(pending) == 0 {
			break
		}
		seed := options.Seed*2*points + attempt
		if tensors == nil || attempt >= points {
			tensors = randomspec.Weights(net, seed)
		}
		point := pointOf(net, seed)
		result, err := run(trial.Job{
			Mode: trial.Gradients, Options: engine.Options{ISA: options.ISA, Untuned: options.untuned},
			Weights: tensors, Batches: []trial.Batch{point.Batch()}, Seed: seed, Masks: Dropouts(net),
		})
		if err != nil {
			return nil, err
		}
		got := result.Batches[0]
		trial.SeparateInputs(point, got.Gradients)
		newReference(net, oracle.Widen(tensors), point, Masks(got), effort).judge(pending, got.Gradients, int(attempt))
		pending = slices.DeleteFunc(pending, func(r *Row) bool { return r.Verdict != Unchecked && r.Verdict != Rough })
	}
	return report, nil
}

// rowsOf lists every input and tensor that has a gradient.
func rowsOf(net *spec.Network) (rows []*Row) {
	for _, in := range net.Inputs {
		if !in.Type.Whole() {
			rows = append(rows, &Row{Layer: in.Layer, Name: gradientName(in), Size: samplesFor(net) * in.Shape.Size()})
		}
	}
	for _, l := range net.Layers {
		for _, p := range l.Parameters() {
			if p.Trainable {
				rows = append(rows, &Row{Layer: l, Role: p.Role, Name: p.Name, Size: p.Shape.Size()})
			}
		}
	}
	return rows
}

// Dropouts returns the names of the layers that have masks.
func Dropouts(net *spec.Network) []string {
	var names []string
	for _, l := range net.Layers {
		if l.Kind == spec.Dropout && l.Rate > 0 {
			names = append(names, l.Name)
		}
	}
	return names
}

// Masks returns the masks that the kernels drew, for the oracle to use.
func Masks(outcome trial.Outcome) map[string][]float64 {
	masks := map[string][]float64{}
	for name, mask := range outcome.Masks {
		masks[name] = oracle.Float64s(mask)
	}
	return masks
}
