package importer

import (
	"math"

	"kiln/gen/check/oracle"
	"kiln/gen/onnx/tensor"
	"kiln/spec"
)

// interpolation is how a Resize makes a cell of those near its place in the input.
type interpolation struct {
	mode        spec.Interpolation
	coordinates string
	round       func(float64) float64
	cubic       float64 // the parameter of Keys' kernel
	antialias   bool
	inside      bool // cells beyond an edge do not count
	isOld       bool // from before opset 11
}

var roundings = map[string]func(float64) float64{
	"floor": math.Floor, "ceil": math.Ceil,
	"round_prefer_floor": func(x float64) float64 { return math.Ceil(x - 0.5) },
	"round_prefer_ceil":  func(x float64) float64 { return math.Floor(x + 0.5) },
}

func (n *node) interpolation() interpolation {
	m := interpolation{
		mode: spec.Interpolation(n.text("mode", "nearest")), coordinates: n.text("coordinate_transformation_mode", "half_pixel"),
		round: roundings[n.text("nearest_mode", "round_prefer_floor")], cubic: n.float("cubic_coeff_a", -0.75),
		antialias: n.flag("antialias"), inside: n.flag("exclude_outside"), isOld: n.opset < 11,
	}
	if m.isOld {
		m.coordinates, m.round = "asymmetric", math.Floor
	}
	if m.round == nil || m.mode != spec.Nearest && m.mode != spec.Lerp && m.mode != spec.Cubic {
		tensor.Fail("kiln has no mode %s with the nearest_mode %s", quote(string(m.mode)), quote(n.text("nearest_mode", "")))
	}
	place[float64](m.coordinates, 0, stretch{1, 1, 1}) // refuses one that is unknown
	return m
}

// place says where in the input a cell of the result lies.
func place[T float32 | float64](coordinates string, cell T, s stretch) T {
	from, to, scale := T(s.from), T(s.to), T(s.scale)
	switch coordinates {
	case "asymmetric":
		return cell / scale
	case "tf_half_pixel_for_nn":
		return (cell + 0.5) / scale
	case "half_pixel":
		return (cell+0.5)/scale - 0.5
	case "half_pixel_symmetric":
		return from/2*(1-to/(scale*from)) + (cell+0.5)/scale - 0.5
	case "pytorch_half_pixel":
		return ((cell+0.5)/scale - 0.5) * min(1, to-1)
	case "align_corners":
		if math.Abs(s.scale*float64(s.from)/float64(s.to)-1) > 1e-6 {
			tensor.Fail("it aligns corners at a scale that gives no whole size, on which ONNX and its runtimes differ; give it sizes")
		}
		return cell * (from - 1) / max(1, to-1)
	}
	tensor.Fail("kiln has no coordinate_transformation_mode %s", quote(coordinates))
	return 0
}

// taps lists, for each cell of the result, as many cells of the input and their shares.
func (m interpolation) taps(s stretch) [][]oracle.Tap {
	if m.mode == spec.Nearest && m.isOld && s.scale < 1 {
		tensor.Fail("before opset 11, which pixels it keeps is not defined")
	}
	all := make([][]oracle.Tap, s.to)
	for cell := range all {
		if m.mode == spec.Nearest { // in float32, as runtimes do it, since rounding decides ties
			all[cell] = []oracle.Tap{{Cell: s.clamp(m.round(float64(place(m.coordinates, float32(cell), s)))), Weight: 1}}
		} else {
			all[cell] = m.around(place(m.coordinates, float64(cell), s), s)
		}
	}
	return all
}

func (s stretch) clamp(cell float64) int { return int(min(max(cell, 0), float64(s.from-1))) }

func (m interpolation) around(at float64, s stretch) (taps []oracle.Tap) {
	width, radius := 1.0, 1+truth(m.mode == spec.Cubic)
	if m.antialias {
		width = max(1, 1/s.scale)
	}
	reach, total := math.Ceil(radius*width), 0.0
	if 2*reach > mostTaps {
		tensor.Fail("it makes a cell of more than %d along an axis", mostTaps)
	}
	for cell := math.Floor(at) - reach + 1; cell <= math.Floor(at)+reach; cell++ {
		weight := m.kernel(math.Abs(at-cell) / width)
		if m.inside && float64(s.clamp(cell)) != cell {
			weight = 0
		}
		taps, total = append(taps, oracle.Tap{Cell: s.clamp(cell), Weight: weight}), total+weight
	}
	for i := range taps {
		taps[i].Weight /= total
	}
	return taps
}

func (m interpolation) kernel(d float64) float64 {
	switch a := m.cubic; {
	case m.mode == spec.Lerp:
		return max(0, 1-d)
	case d <= 1:
		return ((a+2)*d-(a+3))*d*d + 1
	default:
		return a * (((d-5)*d+8)*d - 4) * truth(d < 2)
	}
}
