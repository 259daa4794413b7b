package randomspec

import (
	"fmt"
	"slices"

	"kiln/spec"
)

func from(values ...value) string {
	names := make([]string, len(values))
	for i, v := range values {
		names[i] = v.name
	}
	return "from: [" + join(names...) + "]"
}

func (b *builder) rarely() string { return b.maybe(0.25, "%s", b.activation()) }

func (b *builder) axis() int { return b.random.IntN(len(b.shape)) }

func (b *builder) shuffled(values ...value) []value {
	b.random.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
	return values
}

func (b *builder) divisor(size int) int {
	n := b.between(1, size)
	for size%n != 0 {
		n--
	}
	return n
}

// compatible returns a shape that broadcasts with another, either way round.
func (b *builder) compatible(shape spec.Shape) spec.Shape {
	other := slices.Clone(shape)
	for axis := 0; axis < len(shape) && b.chance(0.8); axis++ {
		if shape[axis] == 1 {
			other[axis] = b.between(1, 3)
		} else if b.chance(0.5) {
			other[axis] = 1
		}
	}
	return other
}

// partner returns a value that broadcasts with the current one, and may have fewer axes.
func (b *builder) partner() value {
	if b.chance(0.2) {
		return b.aside(b.value, func() { b.reduceAxes("keep: true") })
	}
	return b.operand(b.compatible(b.shape[:pick(b, len(b.shape), len(b.shape), 1+b.axis())]))
}

func (b *builder) arithmetic() {
	word, values := pick(b, "add", "sub", "mul", "div", "max", "min"), b.shuffled(b.value, b.partner())
	if word == "div" { // by nothing near zero
		values[1] = b.aside(values[1], func() { b.add("sigmoid", "activation: {linear: {scale: 2, shift: 0.25}}") })
	}
	if word == "add" && b.chance(0.4) {
		values = append(values, b.operand(b.shape[:1+b.axis()]))
	}
	b.add(word, from(values...), b.rarely())
}

func (b *builder) choice() {
	var condition value
	switch shape := b.shape[:1+b.axis()]; b.random.IntN(3) {
	case 0:
		condition = b.declare(shape, "type: bool, shape: "+shape.String())
	case 1: // whole numbers are often equal
		condition = b.compare(b.newTokens(shape, 3), b.newTokens(shape[:1], 3))
	default:
		condition = b.compare(b.value, b.operand(shape))
	}
	if b.chance(0.25) {
		b.add("mul", from(b.shuffled(b.value, condition)...))
		return
	}
	b.add("where", from(append([]value{condition}, b.shuffled(b.value, b.partner())...)...), b.rarely())
}

func (b *builder) compare(left, right value) value {
	is := pick(b, spec.Equal, spec.NotEqual, spec.Less, spec.LessOrEqual, spec.Greater, spec.GreaterOrEqual)
	return b.aside(left, func() { b.add("compare", from(left, right), "is: "+string(is)) })
}

// moves is a chain of layers that only rearrange values.
func (b *builder) moves() {
	for range b.between(1, 4) {
		pick(b, b.transpose, b.transpose, b.slice, b.slice, b.split, b.regroup)()
	}
}

func (b *builder) transpose() {
	b.add("transpose", "axes: "+spec.Shape(b.random.Perm(len(b.shape))).String(), b.maybe(0.1, "%s", b.activation()))
}

func (b *builder) slice() {
	axis := b.axis()
	size := b.shape[axis]
	start := b.between(0, size/2)
	b.add("slice", fmt.Sprintf("axis: %d, start: %d", axis, start-pick(b, 0, size)), b.maybe(0.6, "stop: %d", b.between((start+size)/2+1, size+1)),
		b.maybe(0.4, "step: %d", b.between(2, 3)), b.maybe(0.1, "%s", b.activation()))
}

func (b *builder) split() {
	axis := b.axis()
	parts := b.divisor(b.shape[axis])
	b.add("split", fmt.Sprintf("axis: %d, parts: %d, part: %d", axis, parts, b.random.IntN(parts)))
}

// regroup reshapes to any rank: anew, or by cutting one axis in two or joining two.
func (b *builder) regroup() {
	shape, axis := slices.Clone(b.shape), b.axis()
	switch {
	case b.chance(0.3):
		shape = spec.Shape{b.shape.Size()}
		for range b.between(0, 4) {
			n := b.divisor(shape[0])
			shape = append(shape.With(0, shape[0]/n), n)
		}
	case axis > 0 && (len(shape) == 6 || b.chance(0.5)):
		shape = slices.Replace(shape, axis-1, axis+1, shape[axis-1]*shape[axis])
	case len(shape) < 6:
		n := b.divisor(shape[axis])
		shape = slices.Replace(shape, axis, axis+1, n, shape[axis]/n)
	}
	b.add("reshape", "shape: "+shape.String())
}

func (b *builder) concat() {
	axis, values := b.axis(), []value{b.value}
	for range b.between(1, 2) {
		values = append(values, b.operand(b.shape.With(axis, pick(b, 1, 3, 8, b.shape[axis]))))
	}
	b.add("concat", from(b.shuffled(values...)...), fmt.Sprint("axis: ", axis), b.rarely())
	if b.chance(0.4) {
		b.moves()
	}
}

func (b *builder) broadcast() {
	shape := b.shape.Broadcast(b.compatible(b.shape))
	if len(shape) < 6 && b.chance(0.6) {
		shape = append(shape, pick(b, 1, 2, 3, 8))
	}
	b.add("broadcast", "shape: "+shape.String(), b.rarely())
}

// indices returns whole numbers that name positions of an axis, on as many axes as are free.
func (b *builder) indices(positions, free int) value {
	shape := spec.Shape{pick(b, 1, 2, 5, 8, 9), b.between(1, 3)}[:b.between(1, min(free, 2))]
	switch b.random.IntN(5) {
	case 0: // some are negative
		return b.declare(shape, "type: int64, shape: "+shape.String())
	case 1:
		return b.aside(b.operand(append(spec.Shape{positions}, shape...)), func() { b.add("argmax") })
	case 2:
		return b.aside(b.newTokens(shape, positions), b.transpose)
	}
	return b.newTokens(shape, positions)
}

func (b *builder) gather() {
	if b.chance(0.3) { // an embedding
		b.value = b.newTensor(b.anyShape(2))
	}
	axis := b.axis()
	options := "indices: " + list(pick(b, 1, 2, 5, 8, 9), func() any { return b.random.IntN(b.shape[axis]) })
	if b.chance(0.65) {
		options = from(b.value, b.indices(b.shape[axis], 7-len(b.shape)))
	}
	b.add("gather", options, fmt.Sprint("axis: ", axis), b.rarely())
}

// oneHot is mostly followed by a product, which a compiler may turn into a lookup.
func (b *builder) oneHot() {
	classes := b.width()
	b.value = b.indices(classes+b.between(0, 1), 2)
	b.add("one_hot", fmt.Sprint("classes: ", classes))
	pick(b, b.matMul, b.conv, b.arithmetic)()
}

func (b *builder) reduce() { b.reduceAxes(b.maybe(0.5, "keep: true"), b.rarely()) }

func (b *builder) reduceAxes(options ...string) {
	axes := spec.Shape(b.random.Perm(len(b.shape))[:pick(b, 1, 1+b.axis())])
	b.add("reduce", "by: "+string(pick(b, spec.ReduceSum, spec.ReduceMean, spec.ReduceMax, spec.ReduceMin)), "axes: "+axes.String(), join(options...))
}

func (b *builder) argMax() {
	b.add("argmax", fmt.Sprint("axis: ", b.axis()), b.maybe(0.5, "keep: true"))
}

func (b *builder) matMul() {
	outer := len(b.shape) - 2
	if outer < 0 {
		return
	}
	var left, right value
	switch free := pick(b, 1, 3, b.width()); b.random.IntN(5) {
	case 0: // as attention's scores are
		axes := spec.Shape{0, 1, 2, 3, 4, 5}[:len(b.shape)].With(outer, outer+1).With(outer+1, outer)
		left, right = b.aside(b.value, func() { b.add("transpose", "axes: "+axes.String()) }), b.value
	case 1, 2:
		left, right = b.value, b.operand(append(b.compatible(b.shape[:outer]), b.shape[outer+1], free))
	default:
		left, right = b.operand(append(b.compatible(b.shape[:outer]), free, b.shape[outer])), b.value
	}
	b.add("matmul", from(left, right), pick(b, "activation: {linear: {scale: 0.25}}", b.activation()))
}

// normalise keeps to groups of three values or more, since two always become -1 and 1.
func (b *builder) normalise() {
	options := join(b.maybe(0.3, "eps: 0.01"), b.activation())
	if groups := b.divisor(b.shape[0]); b.chance(0.5) && b.shape.Size()/groups > 2 {
		b.add("groupnorm", fmt.Sprint("groups: ", groups), options)
	} else if b.shape[0] > 2 {
		b.add("layernorm", options)
	}
}

func (b *builder) softmax() {
	word, axis := pick(b, spec.Softmax, spec.LogSoftmax), fmt.Sprint("axis: ", b.axis())
	if b.chance(0.5) {
		b.add(word, axis)
	} else {
		b.add("scale", fmt.Sprintf("activation: {%s: {%s}}", word, axis))
	}
}

func (b *builder) collapse() {
	if b.chance(0.5) {
		b.add("flatten", b.maybe(0.5, "layout: channels_last"))
	} else {
		b.add(pick(b, "global_avgpool", "global_maxpool"))
	}
}
