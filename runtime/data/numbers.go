package data

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// The levels that stand for white.
const (
	White8  = math.MaxUint8
	White16 = math.MaxUint16
)

// Numbers sums up an array's values, as they are stored.
type Numbers struct {
	Low       float64 `json:"low"`
	High      float64 `json:"high"`
	Fractions bool    `json:"fractions,omitempty"`
	// White is set if the numbers are levels of brightness, as those of pictures
	// and of 8-bit arrays are.
	White float64 `json:"white,omitempty"`
}

// NoNumbers is the sum of no values, to which Add adds.
func NoNumbers() Numbers { return Numbers{Low: math.Inf(1), High: math.Inf(-1)} }

// Add takes in more values, which must be finite.
func (n *Numbers) Add(values []float32) {
	low, high := float32(n.Low), float32(n.High)
	for _, v := range values {
		// Comparisons are faster than min and max, which must look for NaN.
		if v < low {
			low = v
		}
		if v > high {
			high = v
		}
	}
	n.Low, n.High = float64(low), float64(high)
	n.Fractions = n.Fractions || slices.ContainsFunc(values, func(v float32) bool { return float64(v) != math.Trunc(float64(v)) })
}

func (n Numbers) peak() float64 { return max(-n.Low, n.High) }

func (n Numbers) within(low, high float64) bool { return n.Low >= low && n.High <= high }

// Levels turns numbers from 0 to White into inputs from Black to Black+Span.
type Levels struct{ White, Black, Span float32 }

// Unchanged leaves numbers as they are.
var Unchanged = Levels{White: 1, Span: 1}

// Input returns what a number becomes.
func (l Levels) Input(number float32) float32 {
	return l.Black + float32(number*l.Span)/l.White // the conversion forbids fusing, so all processors agree
}

// Apply turns numbers into inputs, in place.
func (l Levels) Apply(numbers []float32) {
	if l.changesNothing() {
		return
	}
	for i, v := range numbers {
		numbers[i] = l.Input(v)
	}
}

// Bytes returns what each byte becomes.
func (l Levels) Bytes() (inputs [256]float32) {
	for i := range inputs {
		inputs[i] = l.Input(float32(i))
	}
	return inputs
}

func (l Levels) peak() float64 { return float64(max(-l.Black, l.Black+l.Span)) }

func (l Levels) changesNothing() bool { return l.Black == 0 && l.Span == l.White }

// levels spreads the numbers up to white over the range that the spec gives, or else from 0 to 1.
func (e *Encoding) levels(white float64) Levels {
	if e.ByteRange == nil {
		return Levels{White: float32(white), Span: 1}
	}
	return Levels{float32(white), float32(e.ByteRange[0]), float32(e.ByteRange[1] - e.ByteRange[0])}
}

// PictureLevels returns what becomes of a picture whose levels go up to white.
// A network that was trained on arrays gets pictures in the range of those.
func (e *Encoding) PictureLevels(white float64) (Levels, error) {
	seen := e.Seen
	switch {
	case e.ByteRange != nil:
	case e.To255, seen != nil && seen.Reaches255():
		return Levels{White: float32(white), Span: White8}, nil
	case seen == nil || seen.White > 0 || seen.isUnit():
	case seen.within(0, White16) && seen.High > White8 && !seen.Fractions:
		return Levels{White: float32(white), Span: White16}, nil
	default:
		return Levels{}, fmt.Errorf("the network was trained on arrays from %.4g to %.4g, so what a picture's black and white "+
			"should become is unclear; say it in the spec, as in `data: {byte_range: [-1, 1]}`", seen.Low, seen.High)
	}
	return e.levels(white), nil
}

// isUnit reports whether the numbers lie from 0 to 1, but for the overshoot that resizing or noise leaves.
func (n Numbers) isUnit() bool { return n.within(-0.25, 1.25) }

// Reaches255 reports whether the numbers are like 8-bit pixels kept in a wider type.
func (n Numbers) Reaches255() bool { return n.White == 0 && n.High >= 128 && n.within(-64, 320) }

// farApart is a ratio of sizes that no two arrays in the same units have.
const farApart = 32

var errOnlyZerosAndOnes = errors.New("the array holds only 0 and 1, and training's numbers were levels of brightness: " +
	"it is unclear whether 1 is white or nearly black; save it in the type that training had, with white at its largest value")

// ArrayLevels returns what becomes of an array's numbers. Where it is known what
// the network takes, their values decide, and their type only settles a doubt.
// It calls sumUp only if the values matter.
func (e *Encoding) ArrayLevels(eightBit bool, sumUp func() Numbers) (Levels, error) {
	bytes, seen := e.levels(White8), e.Seen
	switch {
	case seen != nil && seen.White > 0:
		return e.levelsLikeTraining(eightBit, sumUp)
	case e.To255 && e.ByteRange == nil, bytes.changesNothing():
		return Unchanged, nil
	case seen == nil && eightBit:
		return bytes, nil
	case e.ByteRange == nil && (seen == nil || !seen.isUnit() || !seen.Fractions):
		return Unchanged, nil
	}
	// The network takes levels that have been scaled, and these may not have been.
	n := sumUp()
	switch {
	case !n.Fractions && n.within(0, White8) && n.High >= farApart*bytes.peak():
		return bytes, nil
	case eightBit && n.peak() > math.Ceil(seen.peak()):
		return Levels{}, fmt.Errorf("the array is 8-bit and goes from %v to %v, and training's went from %.4g to %.4g: it is unclear whether "+
			"to divide it by 255; save it as float32, in training's range", n.Low, n.High, seen.Low, seen.High)
	}
	return Unchanged, nil
}

// TrainOn records the numbers that training sees, and what it made of them.
func (e *Encoding) TrainOn(n Numbers, levels Levels) {
	if levels != Unchanged {
		n.White = float64(levels.White)
	}
	e.Seen = &n
}

// levelsLikeTraining is for a network whose training scaled its numbers. These
// are scaled too, unless they show that they have been already.
func (e *Encoding) levelsLikeTraining(eightBit bool, sumUp func() Numbers) (Levels, error) {
	levels := e.levels(e.Seen.White)
	if eightBit || levels.changesNothing() {
		return levels, nil
	}
	switch n := sumUp(); {
	case farApart*n.peak() >= e.Seen.peak():
	case n.Fractions && n.peak() < farApart*levels.peak():
		return Unchanged, nil
	case n.peak() == 1:
		return Levels{}, errOnlyZerosAndOnes
	}
	return levels, nil
}

// KnownByteRange returns what 0 and 255 become, or nil if neither the spec nor training has shown that.
func (e *Encoding) KnownByteRange() []float64 {
	levels, err := e.PictureLevels(White8)
	if err != nil || e.ByteRange == nil && !e.To255 && e.Seen == nil && e.Kind != Images {
		return nil
	}
	return []float64{float64(levels.Black), float64(levels.Black + levels.Span)}
}
