package randomspec

import (
	"fmt"
	"slices"

	"kiln/spec"
)

// activations are those that take any input and can be trained through, some with odd parameters.
var activations = func() []string {
	all := []string{
		"relu", "relu", "relu", "{leaky_relu: {slope: 0.2}}", "{hardsigmoid: {slope: 0.4, offset: 0.3}}", "{elu: {alpha: 0.5}}",
		"{clip: {min: -1, max: 0.75}}", "{clip: {max: 0.5}}", "{linear: {scale: -1.5, shift: 0.25}}",
	}
	for _, a := range spec.Activations() {
		if !a.Stepped() && !slices.Contains([]string{spec.Exp, spec.Log, spec.Sqrt, spec.Reciprocal}, a.Name) {
			all = append(all, a.Name)
		}
	}
	return all
}()

func (b *builder) activation() string { return b.maybe(0.7, "activation: %s", pick(b, activations...)) }

// perAxis is one of the choices, or one for each axis.
func (b *builder) perAxis(key string, choices ...int) string {
	if b.chance(0.3) {
		return key + ": " + list(len(b.shape)-1, func() any { return pick(b, choices...) })
	}
	return fmt.Sprint(key, ": ", pick(b, choices...))
}

func (b *builder) unevenPadding(most int) string {
	return "padding: " + list(len(b.shape)-1, func() any { return list(2, func() any { return b.between(0, most) }) })
}

func (b *builder) dense() {
	b.add("dense", fmt.Sprint("units: ", pick(b, b.width(), b.width(), 65)), b.maybe(0.2, "bias: false"), b.activation())
}

func (b *builder) plainConv() {
	b.add("conv", fmt.Sprintf("filters: %d, kernel: %d, padding: same", b.width(), pick(b, 3, 3, 3, 5)), b.maybe(0.3, "bias: false"), b.activation())
}

func (b *builder) conv() {
	for {
		window := join(b.perAxis("kernel", 1, 2, 3, 3, 3, 4, 5, 7), b.perAxis("stride", 1, 1, 1, 2, 3),
			pick(b, "padding: same", b.perAxis("padding", 0, 1, 2, 3), b.unevenPadding(3)), b.maybe(0.2, "%s", b.perAxis("dilation", 1, 2, 3)))
		if b.wide && b.chance(0.6) {
			window = join(b.perAxis("kernel", 1, 3, 3, 5), b.perAxis("padding", 0, 1, 2))
		}
		if b.try("conv", b.filters(), window, b.maybe(0.2, "bias: false"), b.activation()) == nil {
			return
		}
	}
}

// filters says how many there are and which channels each reads.
func (b *builder) filters() string {
	channels, filters := b.shape[0], b.width()
	if b.chance(0.12) {
		return fmt.Sprintf("filters: %d, connections: %s", filters, list(filters, func() any {
			return spec.Shape(b.random.Perm(channels)[:b.between(1, channels)])
		}))
	}
	if b.chance(0.35) {
		groups := pick(b, channels, b.between(1, channels))
		for channels%groups != 0 {
			groups--
		}
		return fmt.Sprintf("filters: %d, groups: %d", groups*pick(b, 1, 1, 2, 3), groups)
	}
	return fmt.Sprint("filters: ", filters)
}

func (b *builder) pool() {
	for {
		word, skip := "maxpool", ""
		if b.chance(0.5) {
			word, skip = "avgpool", b.maybe(0.4, "skip_padding: true")
		}
		if b.try(word, b.perAxis("kernel", 2, 2, 2, 3, 3, 1), b.maybe(0.5, "%s", b.perAxis("stride", 1, 2, 3)),
			pick(b, "", "", "padding: 1", "padding: same", b.unevenPadding(2)), b.maybe(0.15, "dilation: 2"),
			b.maybe(0.3, "ceil: true"), skip, b.maybe(0.15, "%s", b.activation())) == nil {
			return
		}
	}
}

func (b *builder) regularise() {
	switch word := pick(b, "batchnorm", "batchnorm", "batchnorm", "dropout", "layernorm", "scale", "prelu", "identity", "positive"); word {
	case "batchnorm":
		b.add(word, b.maybe(0.3, "eps: 0.001, momentum: 0.3"), b.activation())
	case "dropout":
		b.add(word, fmt.Sprint("rate: ", pick(b, 0, 0.25, 0.5)), b.maybe(0.2, "%s", b.activation()))
	case "scale":
		b.add(word, b.maybe(0.3, "bias: false"), b.activation())
	case "positive": // the activations that need a positive or a bounded input
		b.add("sigmoid", "activation: {linear: {scale: 2, shift: 0.25}}")
		b.add(pick(b, spec.Exp, spec.Log, spec.Sqrt, spec.Reciprocal))
	case "layernorm":
		if len(b.shape) == 1 && b.shape[0] > 2 { // two values always become -1 and 1
			b.add(word, b.activation())
			return
		}
		b.add(pick(b, spec.ReLU, spec.Softmax, spec.GELU), b.activation())
	default:
		b.add(word, b.activation())
	}
}

func (b *builder) rearrange() {
	if b.chance(0.5) {
		b.add("pad", b.unevenPadding(2), b.maybe(0.3, "%s", b.activation()))
	} else if b.shape[0]%4 == 0 {
		b.add("depth_to_space", "block: 2", b.maybe(0.3, "%s", b.activation()))
	} else {
		b.reshape()
	}
}

func (b *builder) reshape() {
	size := b.shape.Size()
	divisor := func(most int) int {
		n := b.between(1, min(size, most))
		for size%n != 0 {
			n--
		}
		size /= n
		return n
	}
	shape := spec.Shape{divisor(40)}
	if b.chance(0.5) {
		shape = append(shape, divisor(20))
	}
	b.add("reshape", "shape: "+append(shape, size).String(), b.maybe(0.3, "%s", b.activation()))
}

// branch forks the network and joins it again.
func (b *builder) branch() {
	fork, channels, spatial := b.name, b.shape[0], len(b.shape) > 1
	word := pick(b, "add", "add", "sub", "mul", "concat", "concat", "gate")
	if word == "gate" && spatial {
		b.add(pick(b, "global_avgpool", "global_avgpool", "global_maxpool"))
		b.add("mul", fmt.Sprintf("from: [%s, %s]", fork, b.add("dense", fmt.Sprintf("units: %d, activation: sigmoid", channels))), b.maybe(0.3, "%s", b.activation()))
		return
	}
	if word == "gate" || channels > 200 { // a side branch would have channels squared weights
		b.add(pick(b, "add", "mul", "concat"), fmt.Sprintf("from: [%s, %[1]s]", fork))
		return
	}
	if word == "concat" {
		channels = b.width()
	}
	if spatial {
		b.add("conv", fmt.Sprintf("filters: %d, kernel: %d, padding: same", channels, pick(b, 1, 3)), b.maybe(0.3, "%s", b.activation()))
	} else {
		b.add("dense", fmt.Sprint("units: ", channels), b.maybe(0.3, "%s", b.activation()))
	}
	side := b.name
	if b.chance(0.5) {
		b.add("batchnorm")
	}
	from := []string{b.name, fork}
	if word != "mul" && word != "sub" && b.chance(0.3) { // a second reader, so that the batchnorm cannot be folded
		from = append(from, side)
	}
	b.random.Shuffle(len(from), func(i, j int) { from[i], from[j] = from[j], from[i] })
	b.add(word, "from: ["+join(from...)+"]", b.activation())
}

func (b *builder) convTranspose() {
	for {
		groups := pick(b, 1, 1, b.shape[0], b.divisor(b.shape[0]))
		filters := fmt.Sprintf("filters: %d, groups: %d", groups*max(b.width()/groups, 1), groups)
		window := join(b.perAxis("kernel", 1, 2, 3, 3, 4, 5), b.perAxis("stride", 1, 2, 2, 3), pick(b, "", "padding: 1", b.unevenPadding(3)),
			b.maybe(0.25, "%s", b.perAxis("dilation", 1, 2, 3)), b.maybe(0.4, "%s", b.perAxis("output_padding", 0, 1, 2)))
		if b.try("conv_transpose", filters, pick(b, window, window, window, "kernel: 2, stride: 2"), b.maybe(0.2, "bias: false"), b.activation()) == nil {
			return
		}
	}
}

func (b *builder) sampling() string {
	return join(pick(b, "", "mode: linear", "mode: cubic"), b.maybe(0.6, "align: %s", pick(b, spec.HalfPixel, spec.Corners, spec.Asymmetric)), b.rarely())
}

func (b *builder) upsample() { b.add("upsample", b.perAxis("scale", 1, 2, 2, 3, 4), b.sampling()) }

func (b *builder) resize() {
	for {
		scale := "scale: " + list(len(b.shape)-1, func() any { return pick(b, 0.5, 0.75, 1, 1.3, 1.5, 2.5) })
		if b.try("resize", pick(b, scale, b.perAxis("size", 1, 2, 3, 5, 8, 13)), b.sampling()) == nil {
			return
		}
	}
}

func (b *builder) border() {
	b.add("pad", b.unevenPadding(3), "mode: "+string(pick(b, spec.Edge, spec.Reflect, spec.Wrap)), b.rarely())
}
