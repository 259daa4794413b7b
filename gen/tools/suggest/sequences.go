package suggest

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"kiln/runtime/data"
	"kiln/runtime/data/arrays"
	"kiln/spec"
)

// sequencesIn returns the inputs as sequences if the file gives their lengths, or if the targets are their later steps. Otherwise it returns nil.
func sequencesIn(pair *arrays.Pair) (*arrays.Sequences, error) {
	stored := pair.X.Shape[1:]
	if pair.X.IsText() {
		return nil, errors.New("the inputs are text, not numbers")
	}
	if pair.Lengths != nil {
		axis, err := positionAxis(stored, slices.Max(pair.Lengths))
		if err != nil {
			return nil, err
		}
		x := pair.X.Sequences(1+axis, pair.Lengths)
		return x, x.CheckPadding("x")
	}
	for axis := 0; axis < len(stored) && len(stored) <= 2; axis++ {
		x := pair.X.Sequences(1+axis, slices.Repeat([]int{stored[axis]}, pair.X.Shape[0]))
		if y, err := targetsAlong(x, pair.Y); err == nil && y != nil && stepsAhead(x, y) > 0 {
			return x, nil
		}
	}
	return nil, nil
}

func studySequences(r Request, pair *arrays.Pair, x *arrays.Sequences) (*problem, error) {
	p, axes := &problem{samples: len(x.Lengths), unpadded: pair.Lengths == nil}, len(pair.X.Shape)-1
	p.input = spec.Input{Shape: spec.Shape{x.Channels(), x.Positions}, Ragged: true, ChannelsLast: x.Axis < axes}
	moments := make([]data.Moments, x.Channels())
	for sample, position := range x.Real {
		for channel := range moments {
			v := x.At(sample, channel, position)
			if !(math.Abs(v) <= math.MaxFloat32) {
				return nil, fmt.Errorf("sample %d holds %v within its length; every value there must be a finite float32", sample, v)
			}
			moments[channel].Add(v)
		}
	}
	if err := x.CheckPrecision(nil); err != nil {
		return nil, err
	}
	p.summary = fmt.Sprintf("%d sequences of up to %d steps", p.samples, x.Positions)
	if most := moments[0].High; axes == 1 && !pair.X.IsFloat() && moments[0].Low >= 0 && most < mostTokens {
		p.input.Shape, p.input.Tokens = spec.Shape{x.Positions}, int(most)+1
		p.notes = append(p.notes, fmt.Sprintf("x is taken for tokens from 0 to %d; raise tokens if others may come, or save x as floats if it is quantities", int(most)))
	} else {
		for _, m := range moments {
			p.input.Mean, p.input.Std = append(p.input.Mean, m.Mean), append(p.input.Std, m.Spread())
		}
	}
	y, err := targetsAlong(x, pair.Y)
	if err == nil && y == nil {
		err = pair.CheckUnmarked()
	}
	switch {
	case err != nil:
		return nil, err
	case y == nil:
		return p, p.takeArrayTargets(pair, r.Task)
	}
	p.chooseDirection(stepsAhead(x, y))
	return p, p.takeTargetsAtEachPosition(y, pair.Y.IsFloat(), r.Task)
}

// mostTokens is past any vocabulary; larger whole numbers are quantities.
const mostTokens = 1 << 20

// positionAxis takes, of the axes that hold the longest sample, the one that fits it best.
func positionAxis(stored []int, longest int) (int, error) {
	switch {
	case len(stored) == 0 || len(stored) > 2 || slices.Max(stored) < longest:
		return 0, fmt.Errorf("a sample's shape is %v, but with lengths up to %d it must be [L], [C, L] or [L, C], with L at least that", stored, longest)
	case len(stored) == 2 && stored[0] == stored[1] && longest > 1:
		return 0, fmt.Errorf("a sample's shape is %v, which does not show which axis has the positions; pad that one further", stored)
	case len(stored) == 1 || stored[1] < longest || stored[0] >= longest && stored[0] < stored[1]:
		return 0, nil
	}
	return 1, nil
}

// targetsAlong returns the targets as sequences, or nil unless they have an axis like the inputs' positions.
func targetsAlong(x *arrays.Sequences, y *arrays.Array) (*arrays.Sequences, error) {
	stored := y.Shape[1:]
	axis := slices.Index(stored, x.Positions)
	switch {
	case axis < 0 || x.Positions == 1:
		return nil, nil
	case y.IsText():
		return nil, errors.New("the targets are text, but those at every position must be numbers")
	case len(stored) > 2:
		return nil, fmt.Errorf("a sample's targets have the shape %v, but those at every position must be [L], [C, L] or [L, C]", stored)
	case len(stored) == 2 && stored[0] == stored[1]:
		return nil, fmt.Errorf("a sample's targets have the shape %v, which does not show which axis has the positions; pad that one further, in x too", stored)
	}
	targets := y.Sequences(1+axis, x.Lengths)
	return targets, targets.CheckPadding("y")
}

func (p *problem) chooseDirection(stepsAhead int) {
	if p.causal = stepsAhead > 0; p.causal {
		p.notes = append(p.notes, fmt.Sprintf("y follows from x %s later, so the network is causal: an answer reads no later step", count(stepsAhead, "step", "steps")))
	} else {
		p.notes = append(p.notes, "each answer reads later steps too; if y is a forecast, remove bidirectional and give the conv padding: [[2, 0]], or the score will flatter it")
	}
}

func (p *problem) takeTargetsAtEachPosition(y *arrays.Sequences, floats bool, task data.Task) error {
	var values, sums data.Moments
	whole, marked := true, false
	for sample, position := range y.Real {
		if y.Ignores(sample, position) {
			marked = true
			continue
		}
		sum := 0.0
		for channel := range y.Channels() {
			v := y.At(sample, channel, position)
			values.Add(v)
			whole, sum = whole && v == math.Floor(v), sum+v
		}
		sums.Add(sum)
	}
	p.atEachPosition = true
	indices := y.Channels() == 1 && whole && values.Low >= 0 && values.High < mostTokens
	binary := y.Channels() > 1 && whole && values.Low >= 0 && values.High <= 1
	switch {
	case values.Count == 0:
		return fmt.Errorf("every target within a length is %d, so none counts", arrays.Ignored)
	case task != data.Regress && binary && sums.Low == 1 && sums.High == 1:
		p.loss, p.classes = spec.CrossEntropy, data.NumberedClasses(y.Channels())
	case task != data.Regress && binary:
		p.loss, p.values = spec.BinaryCrossEntropy, y.Channels()
	case indices && (task == data.Classify || task == "" && (!floats || marked)):
		p.loss, p.classes = spec.CrossEntropy, data.NumberedClasses(int(values.High)+1)
	case task == data.Classify || task == "" && !floats && y.Channels() == 1:
		return fmt.Errorf("the targets run from %v to %v, and are neither classes numbered from 0 nor one-hot; mark positions to leave out with %d, or give --task regress", values.Low, values.High, arrays.Ignored)
	default:
		p.loss, p.values = spec.MSE, y.Channels()
		p.data = append(p.data, line{"scale_target: true", "learned with mean 0 and deviation 1, reported in its own units"})
	}
	return nil
}

func sequenceDesign(p *problem) design {
	d := design{
		about: "A convolution finds short patterns, and recurrent units read those in both directions.",
		rate:  0.003, decay: 0.05, batch: 32, leastEpochs: 4, mostEpochs: 15, leastSteps: 600,
	}
	var l layers
	if p.input.Tokens > 0 {
		l.add("a vector for each token", "embedding: {size: 64}")
		l.add("", "dropout: {rate: 0.2}")
	}
	if p.causal {
		d.about = "A convolution finds short patterns, and recurrent units read those forwards. No layer may look ahead, since later steps hold the answers."
		l.add("reads this step and the two before", "conv: {filters: 64, kernel: 3, padding: [[2, 0]], activation: relu}")
		l.add("", "gru: {units: 128}")
	} else {
		l.add("", "conv: {filters: 64, kernel: 3, padding: same, activation: relu}")
		l.add("", "gru: {units: 64, bidirectional: true}")
	}
	if !p.atEachPosition {
		l.add("the most of each unit, at any step", "global_maxpool")
	}
	l.add("", "dropout: {rate: 0.2}")
	lengths := ""
	if p.unpadded {
		lengths = align([]line{{"lengths: {by: size}", "the data has no padding"}}) + "\n"
	}
	d.network = l.finish(p, lengths)
	return d
}

// sequenceInput returns the keys of a ragged input that follow its shape.
func sequenceInput(in spec.Input) []line {
	lines := []line{{"ragged: true", "that many steps at most"}}
	if in.Tokens > 0 {
		lines = append(lines, line{code: fmt.Sprint("tokens: ", in.Tokens)})
	}
	return lines
}
