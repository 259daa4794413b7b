package exporter

import (
	"math"
	"slices"

	"kiln/gen/check/oracle"
	"kiln/gen/onnx/onnxpb"
	"kiln/gen/onnx/tensor"
	"kiln/spec"
)

var alignments = map[spec.Alignment]string{spec.HalfPixel: "half_pixel", spec.Corners: "align_corners", spec.Asymmetric: "asymmetric"}

func (g *graph) resize(l *spec.Layer, x string) string {
	scales, wholeFactors, exactSizes := slices.Repeat([]float64{1}, 5-len(l.Shape)), true, true
	for axis := 1; axis < len(l.Shape); axis++ {
		scale := float64(l.Shape[axis]) / float64(l.Inputs[0][axis])
		if given := l.Sampling.Scale; given != nil && l.Sampling.Align != spec.Corners {
			scale, exactSizes = given[axis-1], exactSizes && given[axis-1] == scale
		}
		scales, wholeFactors = append(scales, scale), wholeFactors && scale == math.Floor(scale)
	}
	align := l.Sampling.Align
	if l.Sampling.Mode == spec.Nearest {
		if !wholeFactors || align == spec.Corners {
			return g.sampled(l, x) // runtimes find the nearest cell in float32, which settles ties otherwise
		}
		align = spec.Asymmetric
	} else if !exactSizes || l.Sampling.Mode == spec.Cubic && slices.Min(scales) < 1 {
		return g.sampled(l, x) // runtimes differ on whether the scale or the rounded size counts, and some refuse to shrink so
	}
	channels, rows, columns := l.Shape.CHW()
	if len(l.Shape) == 2 { // runtimes interpolate only images
		x = g.reshape(x, spec.Shape{channels, 1, l.Inputs[0][1]})
	}
	inputs := []string{x, ""}
	if wholeFactors {
		inputs = append(inputs, g.floats("scales", []int{4}, scales...))
	} else {
		planes := g.node("Shape", []string{x}, integer("end", 2))
		inputs = append(inputs, "", g.node("Concat", []string{planes, g.integers("size", []int{rows, columns})}, integer("axis", 0)))
	}
	x = g.node("Resize", inputs, text("mode", string(l.Sampling.Mode)), text("coordinate_transformation_mode", alignments[align]), text("nearest_mode", "floor"))
	if len(l.Shape) == 2 {
		return g.reshape(x, l.Shape)
	}
	return x
}

// sampled spells a resize out: along each axis, a weighted sum of gathered cells.
func (g *graph) sampled(l *spec.Layer, x string) string {
	for axis := 1; axis < len(l.Shape); axis++ {
		taps, sum := oracle.Taps(l, axis), ""
		for k := range taps[0] {
			cells, weights := make([]int, len(taps)), make([]float64, len(taps))
			for i, each := range taps {
				cells[i], weights[i] = each[k].Cell, each[k].Weight
			}
			term := g.take(x, axis, cells)
			if len(taps[0]) > 1 {
				term = g.apply("Mul", term, g.floats("weights", byChannel(l.Shape[axis:]), weights...))
			}
			if k > 0 {
				term = g.apply("Add", sum, term)
			}
			sum = term
		}
		x = sum
	}
	return x
}

// border writes a pad layer.
func (g *graph) border(l *spec.Layer, x string) string {
	axes := axesOf(l)
	if l.Border == spec.Zeros || l.Border == "" {
		return g.pad(x, axes, 0)
	}
	// Opset 17 has no wrap, and runtimes reflect only once.
	fits := l.Border != spec.Wrap
	for i, axis := range axes {
		fits = fits && (l.Border == spec.Edge || max(axis.Before, axis.After) < l.Inputs[0][i+1])
	}
	if fits {
		return g.node("Pad", []string{x, g.pads(axes)}, text("mode", string(l.Border)))
	}
	for i, axis := range axes {
		x = g.take(x, i+1, tensor.Bordered(l.Inputs[0][i+1], axis.Before, axis.After, string(l.Border)))
	}
	return x
}

func text(name, value string) *onnxpb.Attribute {
	return &onnxpb.Attribute{Name: name, Kind: onnxpb.Attribute_STRING, S: []byte(value)}
}
