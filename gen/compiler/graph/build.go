package graph

import (
	"cmp"
	"slices"

	"kiln/asm/expr"
	"kiln/spec"
)

// Options says which graph to make of a network.
type Options struct {
	Training bool // batchnorm uses the batch's statistics, and dropout its masks
	Updates  bool // in training, batchnorm moves its running statistics
	Logits   bool // give what the loss reads, as training always does
}

type builder struct {
	*Graph
	Options
	shape     spec.Shape            // of the current layer's value
	ragged    bool                  // and whether that is
	images    map[*Value]flattening // by the flat value
	indices   map[*Value]*Value     // by the one-hot vectors that they made
	angles    map[wavesKey]*Value
	shortcuts map[string]*Value // the rounded input of each convolution that shares it, by name
}

// Build turns a network's layers into primitives.
func Build(network *spec.Network, options Options) *Graph {
	b := &builder{Graph: &Graph{Network: network}, Options: options, images: map[*Value]flattening{}, indices: map[*Value]*Value{}, angles: map[wavesKey]*Value{}}
	b.shortcuts = map[string]*Value{}
	values, offset := map[*spec.Layer]*Value{}, 0
	for _, in := range network.Inputs {
		values[in.Layer] = b.input(in, offset)
		offset += in.Shape.Size()
	}
	outputs, forLoss := network.Outputs, options.Training || options.Logits
	if forLoss {
		outputs = network.TrainedOutputs()
	}
	trained, firstOnly := network.NeededBy(outputs...), b.firstOnly()
	watch := b.watchInputs(values)
	var logits *Value
	for _, b.Layer = range network.Layers {
		b.Training = options.Training && trained[b.Layer]
		in := make([]*Value, len(b.Layer.From))
		for i, from := range b.Layer.From {
			in[i] = cmp.Or(b.shortcuts[b.Layer.RoundedBy[i]], values[from])
		}
		if b.shape, b.ragged, b.FirstOnly = b.Layer.Shape, b.Layer.Ragged, firstOnly[b.Layer]; b.FirstOnly {
			b.keepFirst(in)
		} else if b.ragged {
			b.shape = onePosition(b.shape)
		}
		sums := rules[b.Layer.Kind](b, in)
		if forLoss && b.Layer == network.Output() && network.LossAbsorbsActivation() {
			logits = sums
		}
		values[b.Layer] = b.activate(sums)
	}
	b.Origin = Origin{}
	for _, o := range outputs {
		b.Outputs = append(b.Outputs, values[o.Layer])
	}
	if logits != nil {
		b.Outputs[0] = logits
	}
	watch.spoilOutputs(values)
	for i, o := range outputs {
		if b.Layer = o.Layer; o.Layer.Ragged {
			b.Outputs[i] = b.Unpack(b.Outputs[i])
		}
		if o.ChannelsLast {
			b.Outputs[i] = b.MoveAxis(b.Outputs[i], 0, len(o.Layer.Shape)-1)
		}
	}
	b.Layer = nil
	return b.Graph
}

// input returns an input with its channels first, and normalised.
func (b *builder) input(in *spec.Input, offset int) *Value {
	t := Batch(in.CallShape())
	if in.Type.Whole() {
		t.Elem = Whole
	}
	x := b.Add("input", Input{Offset: offset}, t)
	b.Inputs = append(b.Inputs, x)
	if in.ChannelsLast {
		x = b.MoveAxis(x, len(in.Shape)-1, 0)
	}
	if in.Ragged {
		x = b.Pack(x)
	}
	if in.Mean == nil {
		return x
	}
	means, factors := make([]float32, in.Shape[0]), make([]float32, in.Shape[0])
	for c := range means {
		means[c], factors[c] = float32(in.Mean[c]), float32(1/in.Std[c])
	}
	constant := func(what string, values []float32) *Value {
		return b.Add(what, Constant{Values: values}, Vector(len(values)))
	}
	args := []*Value{x, constant("mean", means), constant("1 / std", factors)}
	if in.Ragged {
		return b.apply("normalise", Batch(x.Shape), normalisation, args...)
	}
	return b.Add("normalise", Normalise{function(normalisation).of(args)}, Batch(in.Shape), args...)
}

func normalisation(args []*expr.Expr) (*expr.Expr, Pullback) {
	x, mean, factor := args[0], args[1], args[2]
	return x.Sub(mean).Mul(factor), func(_, delta *expr.Expr) []*expr.Expr { return list(delta.Mul(factor), nil, nil) }
}

func (b *builder) declared(role spec.Role) spec.Parameter {
	all := b.Layer.Parameters()
	return all[slices.IndexFunc(all, func(p spec.Parameter) bool { return p.Role == role })]
}

// parameter returns one of the current layer's tensors.
func (b *builder) parameter(role spec.Role) *Value {
	p := b.declared(role)
	return b.Add(string(role), Parameter{Parameter: p}, Type{Shape: p.Shape})
}

// bias adds the layer's bias, if it has one.
func (b *builder) bias(x *Value) *Value {
	if !b.Layer.Bias {
		return x
	}
	return b.apply("bias", x.Type, sum, x, b.parameter(spec.Bias))
}
