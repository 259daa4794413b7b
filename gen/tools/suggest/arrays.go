package suggest

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"kiln/runtime/data"
	"kiln/runtime/data/arrays"
	"kiln/spec"
)

func studyArrays(r Request, base *spec.Network) (*problem, error) {
	pair, err := arrays.Load(r.Path, data.Training)
	if err != nil {
		return nil, err
	}
	defer func() { _ = pair.Close() }() // it was only read
	p, err := studyPair(r, pair, base)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.Path, err)
	}
	p.notes = append(p.notes, pair.Notes...)
	return p, nil
}

func studyPair(r Request, pair *arrays.Pair, base *spec.Network) (*problem, error) {
	if base == nil {
		if x, err := sequencesIn(pair); err != nil {
			return nil, err
		} else if x != nil {
			return studySequences(r, pair, x)
		}
	}
	if err := pair.CheckUnmarked(); err != nil {
		return nil, err
	}
	stored := pair.X.Shape[1:]
	p := &problem{samples: pair.X.Shape[0]}
	if err := p.takeArrayTargets(pair, r.Task); err != nil {
		return nil, err
	}
	scaling := new(data.Encoding)
	if base != nil {
		scaling.ByteRange = base.Data.ByteRange
		p.readAs(base.Data)
	}
	inputs, err := pair.X.Inputs(stored, scaling, data.Limits{})
	if err != nil {
		return nil, err
	}
	const mostValues = 1 << 23
	size := data.Size(stored)
	s := &sampling{geometry: data.Geometry{Channels: size, Height: 1, Width: 1}}
	for _, i := range spread(p.samples, max(16, mostValues/size)) {
		sample := make([]float32, size)
		inputs.Sample(i, sample)
		// Arrays number their classes whatever they show, so a number says nothing of mirrors.
		s.samples, s.classes = append(s.samples, sample), append(s.classes, "class "+pair.Label(i))
	}
	if base != nil {
		p.input = *base.Input()
	} else if p.input, err = inputFor(stored, holdsBytes(pair.X), s); err != nil {
		return nil, err
	}
	e := data.NewEncoding(data.Options{Shape: p.input.Shape, ChannelsLast: p.input.ChannelsLast})
	if err := arrays.CheckShape(stored, e); err != nil {
		return nil, err
	}
	if err := pair.X.CheckPrecision(e); err != nil {
		return nil, err
	}
	s.geometry = e.Geometry()
	const mostListed = 1024
	if len(p.input.Shape) == 1 && size > mostListed {
		s.geometry = data.Geometry{Channels: 1, Height: 1, Width: size}
	}
	p.input.Mean, p.input.Std = s.statistics()
	kind := []string{"rows", "signals", "pictures"}[len(p.input.Shape)-1]
	p.summary = fmt.Sprintf("%d %s of %v", p.samples, kind, spec.Shape(stored))
	if len(p.input.Shape) == 3 && p.input.Shape[0] <= 4 {
		p.augmentPictures(s)
	}
	return p, nil
}

// holdsBytes reports whether an array holds 8-bit numbers, in whatever type.
func holdsBytes(a *arrays.Array) bool {
	n := a.Numbers()
	return a.IsEightBit() || n.Reaches255() && !n.Fractions
}

// inputFor tells pictures, signals and rows of unrelated numbers apart.
func inputFor(stored []int, eightBit bool, s *sampling) (spec.Input, error) {
	shape := spec.Shape(slices.Clone(stored))
	for len(shape) > 2 && slices.Contains(shape, 1) && (len(shape) > 3 || shape.Size() == slices.Max(shape)) {
		i := slices.Index(shape, 1)
		shape = slices.Delete(shape, i, i+1)
	}
	size := shape.Size()
	switch side := int(math.Sqrt(float64(size))); {
	case len(shape) > 3:
		return spec.Input{}, fmt.Errorf("a sample's shape is %v, but kiln's networks take at most [C, H, W]", stored)
	case size < 16:
		shape = spec.Shape{size}
	case len(shape) == 1 && eightBit && side >= 8 && side*side == size && s.isSmooth():
		shape = spec.Shape{1, side, side}
	case len(shape) == 1 && size >= 32 && s.isSmooth():
		shape = spec.Shape{1, size}
	case len(shape) == 2 && isPicture(slices.Min(shape), slices.Max(shape), eightBit):
		shape = spec.Shape{1, shape[0], shape[1]}
	case len(shape) > 1 && shape[len(shape)-1] < slices.Min(shape[:len(shape)-1]):
		last := len(shape) - 1
		return spec.Input{Shape: append(spec.Shape{shape[last]}, shape[:last]...), ChannelsLast: shape[last] > 1}, nil
	}
	return spec.Input{Shape: shape}, nil
}

func isPicture(short, long int, eightBit bool) bool {
	return short >= 8 && (eightBit || short == long) || short >= 24 && long <= 2*short
}

func (p *problem) takeArrayTargets(pair *arrays.Pair, task data.Task) error {
	y := pair.Y
	width := data.Size(y.Shape[1:])
	whole, binary, oneHot := true, true, true
	for i := 0; i < p.samples && !y.IsText(); i++ {
		sum := 0.0
		for k := range width {
			v := y.Number(i*width + k)
			whole, binary, sum = whole && v == math.Floor(v), binary && (v == 0 || v == 1), sum+v
		}
		oneHot = oneHot && binary && sum == 1
	}
	if task != data.Regress && width > 1 && binary && !oneHot {
		p.loss, p.values = spec.BinaryCrossEntropy, width
		return nil
	}
	var labels data.Interner
	discrete := y.IsText() || whole && width == 1 || oneHot
	for i := 0; i < p.samples && discrete; i++ {
		labels.ID(pair.Label(i))
	}
	distinct := len(labels.Texts)
	plausible := y.IsText() || oneHot || isFew(distinct, p.samples) || !y.IsFloat() && 2*distinct <= p.samples && isIndices(labels.Texts)
	switch {
	case task == data.Regress && y.IsText():
		return fmt.Errorf("the targets are text (%s), not quantities", data.List(labels.Texts))
	case task == data.Classify && !discrete:
		return fmt.Errorf("the targets, of shape %v, are not whole numbers, text or one-hot rows, so they are not classes", y.Shape)
	case task == data.Regress || task == "" && (!discrete || !plausible):
		p.loss, p.values = spec.MSE, width
		p.data = append(p.data, line{code: "task: regress"}, line{"scale_target: true", "learned with mean 0 and deviation 1, reported in its own units"})
		return nil
	}
	p.loss, p.classes = spec.CrossEntropy, labels.Texts
	data.SortClasses(p.classes)
	if largest, _ := strconv.Atoi(p.classes[distinct-1]); p.classes[0] == "0" && isIndices(p.classes) {
		p.classes = data.NumberedClasses(largest + 1) // a test set may have the ones that are absent
	}
	if width > 1 {
		p.classes = data.NumberedClasses(width)
		p.data = append(p.data, line{"task: classify", "the targets are one-hot rows"})
	}
	return nil
}

// isIndices reports whether whole numbers fill most of the range from 0 to their largest.
func isIndices(numbers []string) bool {
	return !slices.ContainsFunc(numbers, func(text string) bool {
		n, err := strconv.Atoi(text)
		return err != nil || n < 0 || 4*n > 5*len(numbers)
	})
}
