// Package lower turns a network into operations: each layer's forward pass,
// with its backward pass beside it. It neither fuses nor schedules them.
package lower

import (
	"fmt"
	"slices"

	"kiln/asm/expr"
	"kiln/asm/target"
	"kiln/gen/compiler/plan"
	"kiln/runtime/engine"
	"kiln/spec"
)

// Options says which program to make.
type Options struct {
	Mode          plan.Mode
	Batch         int    // in training
	KeepGradients bool   // in Train mode, store them as Gradients mode does
	Logits        bool   // in Predict mode, leave out an activation that the loss absorbs
	Calibrate     bool   // imitate quantised layers in float32, and show their inputs
	Fault         string // a layer whose backward pass is made 1% wrong, to test the gradient check
}

// lowerings holds the rule for each kind of layer.
var lowerings = map[spec.Kind]func(*lowerer, []*value) *value{
	spec.Dense:         (*lowerer).dense,
	spec.Conv:          (*lowerer).conv,
	spec.MaxPool:       (*lowerer).pool,
	spec.AvgPool:       (*lowerer).pool,
	spec.GlobalMaxPool: (*lowerer).pool,
	spec.GlobalAvgPool: (*lowerer).pool,
	spec.BatchNorm:     (*lowerer).batchNorm,
	spec.LayerNorm:     (*lowerer).layerNorm,
	spec.Dropout:       (*lowerer).dropout,
	spec.Add:           (*lowerer).add,
	spec.Sub:           (*lowerer).sub,
	spec.Mul:           (*lowerer).mul,
	spec.Scale:         (*lowerer).scale,
	spec.PReLU:         (*lowerer).prelu,
	spec.Concat:        (*lowerer).concat,
	spec.Flatten:       (*lowerer).flatten,
	spec.Reshape:       (*lowerer).reshape,
	spec.DepthToSpace:  (*lowerer).depthToSpace,
	spec.Pad:           (*lowerer).pad,
	spec.Identity:      func(_ *lowerer, in []*value) *value { return in[0] },
}

type lowerer struct {
	Options
	*plan.Program
	layer      *spec.Layer // being lowered; nil for the input
	direction  plan.Direction
	tape       []func() // the backward pass, last first
	parameters []*parameter
	err        error
}

// Network lowers a network for an instruction set.
func Network(network *spec.Network, set target.Set, options Options) (*plan.Program, error) {
	l := &lowerer{Options: options}
	l.Program = &plan.Program{Network: network, ISA: set, Mode: options.Mode, Samples: options.Batch, Taps: map[string]*plan.Tensor{}}
	l.Settings = &plan.Tensor{Name: "settings", Size: vector(engine.SettingCount), Kept: true}
	values := map[*spec.Layer]*value{network.Input().Layer: l.input()}
	for _, l.layer = range network.Layers {
		var in []*value
		for _, from := range l.layer.From {
			in = append(in, values[from])
		}
		out := lowerings[l.layer.Kind](l, in)
		if l.layer != network.Output() || !network.LossAbsorbsActivation() || !l.training() && !options.Logits {
			out = l.activate(out)
		}
		values[l.layer] = out
	}
	if !l.training() {
		l.output(values[network.Output()])
		return l.Program, nil
	}
	l.loss(values[network.Output()])
	l.direction = plan.Backward
	for _, backward := range slices.Backward(l.tape) {
		backward()
	}
	if l.Fault != "" && l.err == nil {
		return nil, fmt.Errorf("layer %q has no backward pass of its own to plant a fault in", l.Fault)
	}
	l.update()
	return l.Program, l.err
}

func (l *lowerer) training() bool { return l.Options.Mode != plan.Predict }

// refuse records why the current layer cannot be compiled.
func (l *lowerer) refuse(reason string) {
	l.err = fmt.Errorf("%v: layer %q: %s", l.layer.Position, l.layer.Name, reason)
}

// as runs work on behalf of a layer other than the current one.
func (l *lowerer) as(layer *spec.Layer, work func()) {
	current := l.layer
	l.layer = layer
	work()
	l.layer = current
}

func (l *lowerer) emit(what string, op *plan.Op) {
	op.What, op.Direction = []string{what}, l.direction
	if l.layer != nil {
		op.Layers = []*spec.Layer{l.layer}
	}
	l.Ops = append(l.Ops, op)
}

func (l *lowerer) tensor(name string, size plan.Size) *plan.Tensor {
	if l.layer != nil {
		name = l.layer.Name + " " + name
	}
	return &plan.Tensor{Name: name, Size: size}
}

func (l *lowerer) store(what string, to *plan.Tensor, x *expr.Expr) {
	l.emit(what, &plan.Op{Space: to.Size, Stores: []plan.Write{{To: to, Value: x}}})
}

// compute returns a tensor that holds x, in the layout that every kernel takes.
func (l *lowerer) compute(what string, size plan.Size, x *expr.Expr) *plan.Tensor {
	if t, ok := x.Leaf.(*plan.Tensor); ok && t.Alias == nil && t.Size == size && t.Layout == plan.NHWC && t.Slots == 0 {
		return t
	}
	t := l.tensor(what, size)
	l.store(what, t, x)
	return t
}

// sum returns the sum of x over all samples and positions, for each channel.
// Only one operation may read it.
func (l *lowerer) sum(what string, space plan.Size, x *expr.Expr) *expr.Expr {
	total := l.tensor(what, vector(space[3]))
	total.Slots = 1
	l.emit(what, &plan.Op{Space: space, Sums: []plan.Write{{To: total, Value: x}}})
	return total.Expr()
}

// setting reads one of the numbers that the engine sets for each step.
func (l *lowerer) setting(index int) *expr.Expr { return scalar(l.Settings, index) }

func scalar(t *plan.Tensor, index int) *expr.Expr {
	return t.Aliased(vector(1), plan.NHWC, [4]int{3: index}, [4][4]int{}).Expr()
}

func vector(channels int) plan.Size { return plan.Size{1, 1, 1, channels} }

func sizeOf(shape spec.Shape) plan.Size {
	channels, height, width := shape.CHW()
	return plan.Size{0, height, width, channels}
}
