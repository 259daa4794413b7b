package data

import (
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

// isLevelsTo reports whether the numbers lie from 0 to white, but for the overshoot that resizing or noise leaves.
func (n Numbers) isLevelsTo(white float64) bool { return n.within(-0.25*white, 1.25*white) }

func (n Numbers) isUnit() bool { return n.isLevelsTo(1) }

// Reaches255 reports whether the numbers are like 8-bit pixels kept in a wider type.
func (n Numbers) Reaches255() bool { return n.White == 0 && n.High >= 128 && n.within(-64, 320) }

// reaches65535 reports whether the numbers are like 16-bit pixels that use all their bits.
func (n Numbers) reaches65535() bool { return n.High > White16/2 && n.isLevelsTo(White16) }

// TrainOn records the numbers that training sees, and what it made of them.
func (e *Encoding) TrainOn(n Numbers, levels Levels) {
	if levels != Unchanged {
		n.White = float64(levels.White)
	}
	e.Seen = &n
}

// KnownByteRange returns what 0 and 255 become, or nil if neither the spec nor training has shown that.
func (e *Encoding) KnownByteRange() []float64 {
	levels, err := e.PictureLevels(White8)
	if err != nil || e.ByteRange == nil && !e.To255 && e.Seen == nil && e.Kind != Images {
		return nil
	}
	return []float64{float64(levels.Black), float64(levels.Black + levels.Span)}
}
