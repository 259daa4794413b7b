package spec

import "math"

// Sampling is how upsample and resize make each cell of their result, as PyTorch's interpolate does.
type Sampling struct {
	Mode  Interpolation
	Align Alignment
	Scale []float64 // for each axis after the channels; nil if a size was given instead
}

// Interpolation is how the cells near a point are weighed.
type Interpolation string

// The interpolations. Cells beyond an edge count as the edge's.
const (
	Nearest Interpolation = "nearest"
	Lerp    Interpolation = "linear"
	Cubic   Interpolation = "cubic" // Keys' kernel, with a = -0.75
)

// Alignment is where in the input the result's cell j lies.
type Alignment string

// The alignments, and the cell that Nearest takes.
const (
	HalfPixel  Alignment = "half_pixel" // at (j + 0.5) / scale - 0.5; the nearest, and of two the later
	Corners    Alignment = "corners"    // at j * (in - 1) / (out - 1); likewise
	Asymmetric Alignment = "asymmetric" // at j / scale; the one at or before that
)

var (
	scale      = func(d *draft) *[]float64 { return &d.Sampling.Scale }
	modeOption = fieldOr("mode", "how a cell is made from those near it", oneOf(Nearest, Lerp, Cubic),
		func(d *draft) *Interpolation { return &d.Sampling.Mode }, Nearest)
	alignOption = fieldFrom("align", "where the result's cells lie; asymmetric for nearest, otherwise half_pixel", oneOf(HalfPixel, Corners, Asymmetric),
		func(d *draft) *Alignment { return &d.Sampling.Align },
		func(d *draft) Alignment {
			if d.Sampling.Mode == Nearest {
				return Asymmetric
			}
			return HalfPixel
		})
	wholeFactor = convert(integer(1, maxWindow), func(n int) float64 { return float64(n) }, func(x float64) int { return int(x) })

	upsampleOptions = []option[draft]{
		field("scale", "the factor: one whole number, or one per axis", oneOrList(wholeFactor), scale).require(), modeOption, alignOption,
	}
	resizeOptions = []option[draft]{
		field("size", "the result's size: one number, or one per axis", oneOrList(size), func(d *draft) *[]int { return (*[]int)(&d.target) }),
		field("scale", "instead of size, the factor on it; the product is rounded down", oneOrList(positive), scale), modeOption, alignOption,
	}
)

func resizeShape(d *draft) Shape {
	if !d.isSpatial() || !d.listsEachAxis("size", "scale") {
		return nil
	}
	if d.has("size") == d.has("scale") {
		return d.fail("scale", "resize takes either a size or a scale")
	}
	shape, given := d.Inputs[0][:1:1], d.Sampling.Scale
	d.Sampling.Scale = nil
	for i, size := range d.Inputs[0][1:] {
		if given == nil {
			shape = append(shape, forAxis(d.target, i))
			continue
		}
		factor := forAxis(given, i)
		scaled := math.Floor(float64(size) * factor)
		if scaled < 1 || scaled > maxValues {
			return d.fail("scale", "the scale %g turns %s into %.0f", factor, plural(size, "cell"), scaled)
		}
		shape, d.Sampling.Scale = append(shape, int(scaled)), append(d.Sampling.Scale, factor)
	}
	return shape
}

// resizeOperations counts a multiply-add for each cell that each value is made from.
func resizeOperations(l *Layer) int {
	taps := map[Interpolation]int{Lerp: 2, Cubic: 4}[l.Sampling.Mode]
	if len(l.Shape) == 3 {
		taps *= taps
	}
	return 2 * taps * l.Shape.Size()
}
