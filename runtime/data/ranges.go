package data

import (
	"errors"
	"fmt"

	"kiln/runtime/order"
)

// Ranges sums up the samples of an array, or rows of plain numbers.
type Ranges struct {
	all                Numbers
	negatedLows, highs []float64 // of each sample; negated, so that both medians err towards the narrower range
}

// Add takes in one sample.
func (r *Ranges) Add(sample []float32) {
	n := NoNumbers()
	if n.Add(sample); r.highs == nil {
		r.all = n
	}
	r.all = Numbers{Low: min(r.all.Low, n.Low), High: max(r.all.High, n.High), Fractions: r.all.Fractions || n.Fractions}
	r.negatedLows, r.highs = append(r.negatedLows, -n.Low), append(r.highs, n.High)
}

// typical returns a range that most samples reach, and that a few odd ones do not widen.
func (r *Ranges) typical() Numbers {
	if r.highs == nil {
		return Numbers{}
	}
	return Numbers{Low: -order.Median(r.negatedLows), High: order.Median(r.highs)}
}

// farApart is a ratio of sizes that no two arrays in the same units have.
const farApart = 32

var errOnlyZerosAndOnes = errors.New("the values are only 0 and 1, and training's numbers were levels of brightness: " +
	"it is unclear whether 1 is white or nearly black; save them in the type that training had, with white at its largest value")

// ArrayLevels returns what becomes of an array's numbers. Where it is known what
// the network takes, their values decide, and their type only settles a doubt. Numbers that
// stay far from training's are refused, unless the limits allow drift.
func (e *Encoding) ArrayLevels(eightBit bool, limits Limits, r *Ranges) (Levels, error) {
	if e.Seen == nil {
		return e.levelsWithoutRecord(eightBit, r.all), nil
	}
	choose := e.levelsOfUnscaled
	if e.Seen.White > 0 {
		choose = e.levelsLikeTraining
	}
	levels, err := choose(eightBit, r.all)
	if err == nil && !limits.AllowDrift && r.highs != nil && e.isFarFromTraining(r, levels) {
		err = e.driftError(r.all)
	}
	return levels, err
}

// ValuesDecideLevels reports whether ArrayLevels has any use for the ranges.
func (e *Encoding) ValuesDecideLevels() bool {
	return e.Seen != nil || e.ByteRange != nil && !e.levels(White8).changesNothing()
}

// levelsWithoutRecord is for weights that are imported, of format 1, or yet to be trained.
func (e *Encoding) levelsWithoutRecord(eightBit bool, n Numbers) Levels {
	switch bytes := e.levels(White8); {
	case e.To255 && e.ByteRange == nil, bytes.changesNothing():
	case eightBit, e.ByteRange != nil && e.areBytes(n):
		return bytes
	}
	return Unchanged
}

// areBytes reports whether numbers can only be levels up to 255 that have yet to be scaled.
func (e *Encoding) areBytes(n Numbers) bool {
	return n.High >= farApart*e.levels(White8).peak() && n.isLevelsTo(White8)
}

// holdsPictures reports whether a sample's values are likely all of one kind, as pixels are.
func (e *Encoding) holdsPictures() bool { return e.TakesImages() || len(e.Flattened) > 1 }

// levelsOfUnscaled is for a network whose training took its numbers as they were. If
// those were scaled levels, these may not have been scaled yet.
func (e *Encoding) levelsOfUnscaled(eightBit bool, n Numbers) (Levels, error) {
	bytes, seen := e.levels(White8), e.Seen
	pictures := e.ByteRange != nil || e.holdsPictures()
	tookLevels := e.ByteRange != nil || seen.isUnit() && (seen.Fractions || pictures)
	const nearlyWhite = 250
	switch {
	case !tookLevels, bytes.changesNothing():
	case e.areBytes(n) && (pictures || eightBit || n.High >= nearlyWhite && n.within(0, White8)):
		return bytes, nil
	case pictures && n.reaches65535():
		return e.levels(White16), nil
	case eightBit && n.peak() > 1 && n.peak() > seen.peak():
		return Levels{}, fmt.Errorf("the array is 8-bit and goes from %v to %v, and training's went from %.4g to %.4g: it is unclear whether "+
			"to divide it by 255; save it as float32, in training's range", n.Low, n.High, seen.Low, seen.High)
	}
	return Unchanged, nil
}

// levelsLikeTraining is for a network whose training scaled its numbers. These
// are scaled too, unless they show that they have been already.
func (e *Encoding) levelsLikeTraining(eightBit bool, n Numbers) (Levels, error) {
	seen, levels := e.Seen, e.levels(e.Seen.White)
	switch {
	case n.reaches65535():
		return e.levels(White16), nil
	case seen.High >= farApart*White8 && e.areBytes(n) && (eightBit || n.Reaches255()):
		return e.levels(White8), nil
	case eightBit, levels.changesNothing(), farApart*n.peak() >= seen.peak():
	case n.Fractions && n.peak() < farApart*levels.peak():
		return Unchanged, nil
	case n.peak() == 1:
		return Levels{}, errOnlyZerosAndOnes
	}
	return levels, nil
}

// isFarFromTraining reports whether most samples would be inputs unlike any that the network has had.
func (e *Encoding) isFarFromTraining(r *Ranges, levels Levels) bool {
	known := *e.Seen
	if known.White > 0 { // any picture will do
		trained := e.levels(known.White)
		known = Numbers{Low: float64(trained.Input(float32(min(known.Low, 0)))), High: float64(trained.Input(trained.White))}
	}
	// Levels of brightness have ends, but measurements may well pass those of training.
	margin := 2 * max(known.High-known.Low, known.peak()/100)
	if e.Seen.White > 0 || e.holdsPictures() && (known.isUnit() || known.Reaches255()) {
		margin = known.peak() / 4
	}
	asInputs := func(n Numbers) Numbers {
		return Numbers{Low: float64(levels.Input(float32(n.Low))), High: float64(levels.Input(float32(n.High)))}
	}
	all := asInputs(r.all)
	shrunk := known.Low >= -known.High/4 && known.High > White8/2 && all.isUnit() && r.all.Fractions && (e.holdsPictures() || known.Reaches255())
	return shrunk || !asInputs(r.typical()).within(known.Low-margin, known.High+margin)
}

func (e *Encoding) driftError(n Numbers) error {
	advice := "give them in training's range"
	if e.ByteRange == nil && e.Seen.White == 0 && e.holdsPictures() && e.areBytes(n) {
		advice += ", or say in the spec what 0 and 255 become, as in `data: {byte_range: [-1, 1]}`"
	}
	return fmt.Errorf("the values are unlike training's: they go from %.6g to %.6g, where training had %.6g to %.6g; %s (predict and serve take --allow-drift)",
		n.Low, n.High, e.Seen.Low, e.Seen.High, advice)
}
