package randomspec

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"

	"kiln/spec"
)

// mostValues bounds a sample in a graph's layers, to keep tests quick.
const mostValues = 2500

// Graph returns a seed's network of any layers, on any rank, with any inputs and outputs.
// One in three has no loss, so that gradients start from all its outputs.
func Graph(seed uint64) *spec.Network {
	b := &builder{random: rand.New(rand.NewPCG(seed, 0x6772617068))}
	b.value = b.newInput(b.anyShape(pick(b, 1, 2, 2, 3, 3, 3, 4, 5, 6)))
	first := b.value
	for steps := b.between(4, 8); steps > 0; {
		if b.step() {
			steps--
		}
	}
	if seed%3 == 0 {
		return b.finish(seed, b.outputs(first, false))
	}
	b.gatherLooseEnds()
	loss := pick(b, spec.CrossEntropy, spec.BinaryCrossEntropy, spec.MSE, spec.SquaredError)
	if loss == spec.CrossEntropy && b.shape[0] == 1 {
		loss = spec.MSE
	}
	if loss == spec.CrossEntropy && b.chance(0.5) {
		b.add(pick(b, spec.Softmax, spec.LogSoftmax))
	}
	return b.finish(seed, fmt.Sprintf("%sloss: %s\ntrain: {%s}\n", b.outputs(first, true), loss, b.train(seed)))
}

// step adds a few layers, and reports whether it could.
func (b *builder) step() bool {
	before := *b
	if b.chance(0.15) && b.made != nil {
		b.value = pick(b, b.made...)
	} else if b.chance(0.07) {
		b.value = b.newTensor(b.anyShape(b.between(1, 4)))
	}
	steps := []func(){
		b.arithmetic, b.arithmetic, b.choice, b.moves, b.moves, b.concat, b.gather, b.oneHot, b.reduce,
		b.matMul, b.broadcast, b.normalise, b.softmax, b.regularise,
	}
	switch len(b.shape) {
	case 1:
		steps = append(steps, b.dense, b.dense, b.branch)
	case 2, 3:
		steps = append(steps, b.conv, b.pool, b.convTranspose, b.convTranspose, b.resize, b.resize, b.upsample, b.border, b.border, b.collapse)
	default:
		steps = append(steps, b.collapse, b.reshape)
	}
	pick(b, steps...)()
	if b.layers == before.layers || slices.ContainsFunc(b.made, func(v value) bool { return v.shape.Size() > mostValues }) {
		*b = before
		return false
	}
	return true
}

// anyShape has an axis or two on or around the vector widths, and otherwise short ones.
func (b *builder) anyShape(rank int) spec.Shape {
	for {
		shape := make(spec.Shape, rank)
		for axis := range shape {
			shape[axis] = pick(b, 1, 2, 2, 3, 4, 5, b.width())
		}
		shape[pick(b, 0, 0, rank-1, b.random.IntN(rank))] = b.width()
		if shape.Size() <= mostValues/2 {
			return shape
		}
	}
}

func (b *builder) declare(shape spec.Shape, options string) value {
	name := fmt.Sprint("x", len(b.inputs))
	b.inputs = append(b.inputs, name+": {"+options+"}")
	return value{name, shape}
}

func (b *builder) newInput(shape spec.Shape) value {
	if b.chance(0.1) {
		return b.declare(shape, join("shape: "+shape.String(), "type: uint8, mean: 127.5, std: 64", b.maybe(0.5, "layout: channels_last")))
	}
	return b.declare(shape, b.floats(shape))
}

// newTokens returns an input of whole numbers below count.
func (b *builder) newTokens(shape spec.Shape, count int) value {
	return b.declare(shape, join(fmt.Sprintf("shape: %v, tokens: %d", shape, count), b.maybe(0.3, "type: int32")))
}

func (b *builder) newTensor(shape spec.Shape) value {
	return b.aside(b.value, func() { b.add("tensor", "shape: "+shape.String(), b.maybe(0.15, "frozen: true"), b.rarely()) })
}

// aside returns what some layers make of a value. The next layer still reads what it would have.
func (b *builder) aside(from value, layers func()) value {
	main := b.value
	defer func() { b.value = main }()
	b.value = from
	layers()
	return b.value
}

// operand returns a further input for a layer, from wherever one of its shape can be had.
func (b *builder) operand(shape spec.Shape) value {
	fitting := slices.DeleteFunc(slices.Clone(b.made), func(v value) bool { return !slices.Equal(v.shape, shape) })
	switch {
	case len(fitting) > 0 && b.chance(0.5):
		return pick(b, fitting...)
	case shape.Size() > mostValues || b.chance(0.3):
		return b.newTensor(shape)
	case b.made == nil || b.chance(0.4):
		return b.newInput(shape)
	}
	return b.project(pick(b, b.made...), shape)
}

// project takes a value to any shape, through a few units.
func (b *builder) project(from value, shape spec.Shape) value {
	return b.aside(from, func() {
		if len(b.shape) > 1 {
			b.add("flatten")
		}
		if b.shape.Size()*shape.Size() > 20000 {
			b.add("dense", "units: 5")
		}
		if b.add("dense", fmt.Sprint("units: ", shape.Size())); len(shape) > 1 {
			b.add("reshape", "shape: "+shape.String())
		}
	})
}

// looseEnds returns the results that no layer reads, other than the current one.
func (b *builder) looseEnds() []value {
	return slices.DeleteFunc(slices.Clone(b.made), func(v value) bool {
		return v.name == b.name || regexp.MustCompile(`\b`+v.name+`\b`).MatchString(b.text)
	})
}

// gatherLooseEnds makes the current value depend on most of the others, so that they are trained.
func (b *builder) gatherLooseEnds() {
	for _, end := range b.looseEnds() {
		if b.chance(0.8) {
			b.add("add", from(b.value, b.project(end, b.shape[:1])))
		}
	}
}

// outputs lists the current value first. Those after it may be stepped if they are not trained.
func (b *builder) outputs(input value, stepped bool) string {
	ports := []string{"main: " + b.name}
	name := func(v value, options string) {
		ports = append(ports, fmt.Sprintf("y%d: {%s}", len(ports), join("from: "+v.name, options)))
	}
	for _, end := range b.looseEnds() {
		name(end, "")
	}
	for b.chance(0.5) {
		switch v := pick(b, b.made...); b.random.IntN(6) {
		case 0:
			name(input, "")
		case 1:
			name(b.newTensor(b.anyShape(b.between(1, 3))), "")
		case 2:
			name(b.aside(v, b.argMax), "type: int64")
		case 3:
			if stepped {
				name(b.aside(v, func() { b.add(pick(b, spec.Step, spec.Floor, spec.Round)) }), "")
			}
		default:
			name(v, "")
		}
	}
	return "outputs: {" + join(ports...) + "}\n"
}
