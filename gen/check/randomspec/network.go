package randomspec

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"kiln/spec"
)

// Network returns a seed's network of the usual sort: one input, convolutions and pools with
// a few branches, and a head. spec.Format prints it.
func Network(seed uint64) *spec.Network {
	b := &builder{random: rand.New(rand.NewPCG(seed, 0x6b696c6e)), wide: seed%4 == 0}
	b.inputs = []string{"input: {" + b.input() + "}"}
	if b.chance(0.15) { // as in fine-tuning
		b.frozen = b.between(1, 3)
	}
	b.body()
	loss := b.head()
	return b.finish(seed, "loss: "+loss+"\ntrain: {"+b.train(seed)+"}\n")
}

func (b *builder) input() string {
	switch rank := pick(b, 2, 2, 2, 1, 1, 0); {
	case rank == 1:
		b.shape = spec.Shape{pick(b, 1, 3, b.width()), b.between(1, 70)}
	case rank == 2 || b.wide:
		b.shape = spec.Shape{pick(b, 1, 3, b.width()), b.between(2, 18), b.between(2, 18)}
	default:
		b.shape = spec.Shape{pick(b, b.width(), b.between(1, 200))}
	}
	b.name = "input"
	return b.floats(b.shape)
}

// floats returns the options of an input.
func (b *builder) floats(shape spec.Shape) string {
	return join("shape: "+shape.String(), b.maybe(0.3, "mean: 0.25"),
		b.maybe(0.3, "std: %s", list(shape[0], func() any { return pick(b, 0.75, 1, 2) })), b.maybe(0.2, "layout: channels_last"))
}

func (b *builder) body() {
	if len(b.shape) == 1 && b.chance(0.3) {
		b.reshape()
	}
	if len(b.shape) > 1 {
		if b.wide {
			b.plainConv()
			b.plainConv()
		}
		for range b.between(1, 4) {
			pick(b, b.conv, b.conv, b.conv, b.pool, b.pool, b.regularise, b.regularise, b.branch, b.branch, b.rearrange)()
		}
	}
}

// head ends the network, and returns its loss.
func (b *builder) head() string {
	loss := pick(b, spec.CrossEntropy, spec.CrossEntropy, spec.BinaryCrossEntropy, spec.MSE, spec.SquaredError)
	if len(b.shape) > 1 && loss == spec.MSE && b.chance(0.5) {
		b.frozen = 0
		b.add("conv", "filters: 3, kernel: 1", b.activation())
		return string(loss)
	}
	if len(b.shape) > 1 {
		word := pick(b, "flatten", "flatten", "global_avgpool", "global_maxpool")
		if b.shape.Size() > 4000 {
			word = "global_avgpool"
		}
		b.add(word, map[string]string{"flatten": b.maybe(0.3, "layout: channels_last")}[word])
	}
	for range b.between(0, 3) {
		pick(b, b.dense, b.dense, b.regularise, b.branch)()
	}
	b.frozen = 0
	units, squash := pick(b, 1, 2, 3, 10, 17), pick(b, spec.Sigmoid, spec.Tanh)
	switch loss {
	case spec.CrossEntropy:
		units, squash = max(units, 2), pick(b, spec.Softmax, spec.LogSoftmax)
	case spec.BinaryCrossEntropy:
		squash = spec.Sigmoid
	}
	b.add("dense", fmt.Sprint("units: ", units), b.maybe(0.3, "activation: %s", squash))
	if b.chance(0.15) && !strings.HasSuffix(b.text, squash+"}\n") {
		b.add(squash)
	}
	return string(loss)
}

// train goes through the optimisers in turn, so that any five seeds in a row cover them.
func (b *builder) train(seed uint64) string {
	// With the usual tiny eps, rounding noise in a gradient of zero would become whole steps.
	const adaptive = ", lr: 0.002, eps: 0.001"
	return join([]string{
		"optimizer: sgd, lr: 0.01" + pick(b, "", ", momentum: 0.8", ", momentum: 0.8, nesterov: true"),
		"optimizer: adagrad" + adaptive,
		"optimizer: rmsprop, lr: 0.0003, eps: 0.001" + pick(b, "", ", momentum: 0.5"),
		"optimizer: adam" + adaptive,
		"optimizer: adamw" + adaptive,
	}[seed%5], b.maybe(0.5, "weight_decay: 0.05"), b.maybe(0.35, "clip: %v", pick(b, 0.1, 1)), fmt.Sprint("batch: ", pick(b, 3, 5, 8, 13, 17, 33)))
}
