package importer

import (
	"math"
	"slices"

	"kiln/gen/onnx/tensor"
	"kiln/spec"
)

// stretch is how Resize changes one axis. It is in float32, as runtimes
// compute it, because rounding decides which pixel is nearest.
type stretch struct{ from, to, scale float32 }

// coordinates say where in the input an output's cell lies.
var coordinates = map[string]func(cell float32, s stretch) float32{
	"asymmetric":           func(cell float32, s stretch) float32 { return cell / s.scale },
	"tf_half_pixel_for_nn": func(cell float32, s stretch) float32 { return (cell + 0.5) / s.scale },
	"half_pixel":           func(cell float32, s stretch) float32 { return (cell+0.5)/s.scale - 0.5 },
	"align_corners":        func(cell float32, s stretch) float32 { return cell * (s.from - 1) / max(1, s.to-1) },
	"pytorch_half_pixel": func(cell float32, s stretch) float32 {
		return ((cell+0.5)/s.scale - 0.5) * min(1, s.to-1)
	},
}

var roundings = map[string]func(float64) float64{
	"floor": math.Floor, "ceil": math.Ceil,
	"round_prefer_floor": func(x float64) float64 { return math.Ceil(x - 0.5) },
	"round_prefer_ceil":  func(x float64) float64 { return math.Floor(x + 0.5) },
}

func resize(n *node) value {
	x, mode, stretches := n.input(0), n.text("mode", "nearest"), n.stretches()
	coordinate, round := coordinates[n.text("coordinate_transformation_mode", "half_pixel")], roundings[n.text("nearest_mode", "round_prefer_floor")]
	if n.opset < 11 {
		coordinate, round = coordinates["asymmetric"], math.Floor
	}
	if coordinate == nil || round == nil || mode != "nearest" && mode != "linear" || n.flag("antialias") ||
		n.text("keep_aspect_ratio_policy", "stretch") != "stretch" {
		tensor.Fail("kiln resizes only by the nearest pixel or linearly, without cropping or antialiasing")
	}
	at := func(cell int, s stretch) float64 { return float64(min(max(coordinate(float32(cell), s), 0), s.from-1)) }
	if mode == "nearest" {
		for axis, s := range stretches {
			if n.opset < 11 && s.scale < 1 {
				tensor.Fail("before opset 11, which pixels it keeps is not defined")
			} else if s.scale != 1 {
				x = n.taken(x, axis, tensor.Generate([]int{int(s.to)}, func(cell int) float64 { return round(at(cell, s)) }).Ints())
			}
		}
		return x
	}
	shape := slices.Clone(shapeOf(x))
	if len(shape) < 3 || len(shape) > 4 || shape[0] != 1 || stretches[0].scale != 1 || stretches[1].scale != 1 {
		tensor.Fail("kiln resizes linearly only along the one or two axes after the channels")
	}
	n.keepSamplesApart(x, tensor.Range(2, len(shape))...)
	from, matrices := n.arrange(n.viewOf(x), shapeOf(x)[1:]), []tensor.Tensor{selection([]int{0}, 1)}
	for i, s := range stretches[2:] {
		length := shape[i+2]
		shape[i+2] = int(s.to)
		matrices = append(matrices, tensor.Generate([]int{int(s.to), length}, func(j int) float64 {
			if s.scale == 1 {
				return truth(j/length == j%length)
			}
			return max(0, 1-math.Abs(at(j/length, s)-float64(j%length)))
		}))
	}
	l := n.resample(from, matrices[len(matrices)-2], matrices[len(matrices)-1])
	return n.resultOf(n.whole(n.reshape(l, shape[1:]), shape), x)
}

// stretches reads the scales or the sizes, wherever the opset keeps them.
func (n *node) stretches() []stretch {
	shape, axes, scales := n.declaredShape(), tensor.Axes(n.ints("axes"), n.rank()), n.floats("scales").Data
	if input := 1 + int(truth(n.opset > 10)); n.has(input) {
		scales = n.constant(input).Data
	}
	values, bySize := scales, len(scales) == 0
	if bySize {
		values = n.constant(3).Data
	}
	if len(axes) == 0 {
		axes = tensor.Range(0, len(shape))
	}
	if len(values) != len(axes) {
		tensor.Fail("it has %d scales or sizes for %d axes", len(values), len(axes))
	}
	stretches := make([]stretch, len(shape))
	for axis, size := range shape {
		s := stretch{float32(size), float32(size), 1}
		if i := slices.Index(axes, axis); i >= 0 && bySize {
			s.to, s.scale = float32(values[i]), float32(values[i])/s.from
		} else if i >= 0 {
			s.to, s.scale = float32(math.Floor(float64(s.from*float32(values[i])))), float32(values[i])
		}
		if !(s.from >= 1 && s.to >= 1 && s.to <= tensor.Limit) {
			tensor.Fail("it resizes %d cells to %g", size, s.to)
		}
		stretches[axis] = s
	}
	return stretches
}

// resample multiplies an image's columns and rows by frozen matrices. Layers
// mix only channels, so each axis in turn is brought to the front.
func (b *builder) resample(image *layer, vertical, horizontal tensor.Tensor) *layer {
	turn := func(l *layer, last int) *layer {
		rest := l.Shape.Size() / last
		return b.arrange(b.whole(l, []int{rest, last}).first(1), spec.Shape{last, rest})
	}
	l := image
	for _, matrix := range []tensor.Tensor{horizontal, vertical} {
		if !slices.Equal(matrix.Data, []float64{1}) {
			l = b.mix(turn(l, matrix.Shape[1]), matrix)
			l.Name, l.Frozen, l.isCopy = "resample", true, true
		}
	}
	return turn(l, image.Shape[0])
}
