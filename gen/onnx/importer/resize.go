package importer

import (
	"math"
	"slices"

	"kiln/gen/check/oracle"
	"kiln/gen/onnx/tensor"
	"kiln/spec"
)

// mostTaps is the most cells that one of a resize's is made from, along an axis.
const mostTaps = 64

func resize(n *node) value {
	method := n.interpolation()
	x, stretches := n.input(0), n.stretches()
	if method.mode != spec.Nearest && !elementOf(x).IsFloat() {
		tensor.Fail("kiln interpolates only floats")
	}
	var axes []int
	taps := map[int][][]oracle.Tap{}
	for axis, s := range stretches {
		if s.scale == 1 {
			continue
		}
		if n.keepSamplesApart(x, axis); s.from == 1 {
			x = n.taken(x, axis, make([]int, s.to))
		} else {
			axes, taps[axis] = append(axes, axis), method.taps(s)
		}
	}
	if varies(x) && len(axes) > 0 && len(axes) <= 2 {
		v := n.viewOf(x)
		f := imageFrame(v, axes...)
		if definition, result, ok := samplingLayer(f, method.mode, stretches, taps); ok {
			return n.resultOf(result.view(n.then(n.lay(f, v), definition)), x)
		}
	}
	for _, axis := range axes {
		x = n.weighed(x, axis, taps[axis])
	}
	return x
}

// samplingLayer looks for an upsample or a resize that has the wanted taps, and returns it with its frame.
func samplingLayer(f frame, mode spec.Interpolation, stretches []stretch, taps map[int][][]oracle.Tap) (spec.Layer, frame, bool) {
	l := spec.Layer{Inputs: []spec.Shape{f.layerShape()}}
	scales := slices.Repeat([]float64{1}, len(f.axes)-1)
	for axis := range taps {
		f, scales[f.along(axis)[0]-1] = f.resized(axis, stretches[axis].to), short(stretches[axis].scale)
	}
	l.Shape = f.layerShape()
	areWhole, giveShape := true, true
	for i, scale := range scales {
		areWhole = areWhole && scale == math.Floor(scale)
		giveShape = giveShape && int(float64(l.Inputs[0][i+1])*scale) == l.Shape[i+1]
	}
	choices := [][]float64{nil}
	if l.Kind = spec.Resize; areWhole && giveShape {
		l.Kind, choices = spec.Upsample, [][]float64{scales}
	} else if giveShape {
		choices = append(choices, scales)
	}
	for _, scale := range choices {
		for _, align := range []spec.Alignment{spec.Asymmetric, spec.HalfPixel, spec.Corners} {
			l.Sampling = spec.Sampling{Mode: mode, Align: align, Scale: scale}
			same := true
			for axis, wanted := range taps {
				same = same && slices.EqualFunc(wanted, oracle.Taps(&l, f.along(axis)[0]), sameTaps)
			}
			if same {
				l.Inputs = nil
				return l, f, true
			}
		}
	}
	return l, f, false
}

// sameTaps allows for a scale that was rounded to float32.
func sameTaps(a, b []oracle.Tap) bool {
	differences := map[int]float64{}
	for _, tap := range a {
		differences[tap.Cell] += tap.Weight
	}
	for _, tap := range b {
		differences[tap.Cell] -= tap.Weight
	}
	for cell, difference := range differences {
		if math.Abs(difference) > min(1e-3, 2e-7*float64(cell+4)) {
			return false
		}
	}
	return true
}

// weighed resizes an axis in any way: as a weighted sum of gathered cells.
func (n *node) weighed(x value, axis int, taps [][]oracle.Tap) (total value) {
	for k := range taps[0] {
		cells, weights := make([]int, len(taps)), make([]float64, len(taps))
		for i, each := range taps {
			cells[i], weights[i] = each[k].Cell, each[k].Weight
		}
		term := n.taken(x, axis, cells)
		if len(taps[0]) > 1 {
			term = n.apply("Mul", term, n.aligned(vector(weights), axis))
		}
		if k > 0 {
			term = n.apply("Add", total, term)
		}
		total = term
	}
	return total
}

// stretch is how Resize changes one axis.
type stretch struct {
	from, to int
	scale    float64
}

// stretches reads the scales or the sizes, wherever the opset keeps them.
func (n *node) stretches() []stretch {
	values := n.floats("scales").Data
	if input := 1 + int(truth(n.opset > 10)); n.has(input) {
		values = n.constant(input).Data
	}
	bySize := len(values) == 0
	if bySize {
		values = n.constant(3).Data
	}
	shape, axes := n.declaredShape(), tensor.Axes(n.ints("axes"), n.rank())
	if len(axes) == 0 {
		axes = tensor.Range(0, len(shape))
	}
	if len(values) != len(axes) || len(axes) == 0 {
		tensor.Fail("it has %d scales or sizes for %d axes", len(values), len(axes))
	}
	scales := slices.Clone(values)
	for i := 0; bySize && i < len(axes); i++ {
		scales[i] /= float64(shape[axes[i]])
	}
	stretches := make([]stretch, len(shape))
	for axis, size := range shape {
		to, scale := float64(size), 1.0
		switch i, policy := slices.Index(axes, axis), n.text("keep_aspect_ratio_policy", "stretch"); {
		case i < 0:
		case !bySize:
			to, scale = math.Floor(float64(float32(size)*float32(scales[i]))), scales[i]
		case policy == "stretch":
			to, scale = values[i], scales[i]
		default:
			if scale = slices.Max(scales); policy == "not_larger" {
				scale = slices.Min(scales)
			}
			to = math.Round(scale * float64(size))
		}
		if !(size >= 1 && to >= 1 && to <= tensor.Limit) {
			tensor.Fail("it resizes %d cells to %g", size, to)
		}
		stretches[axis] = stretch{size, int(to), scale}
	}
	if !slices.ContainsFunc(stretches, func(s stretch) bool { return s.to != s.from }) && slices.Max(scales) > 1 && !bySize {
		tensor.Fail("its scales change no size, and runtimes differ on whether cells move then")
	}
	return stretches
}
