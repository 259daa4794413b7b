package pixels

import (
	"image"
	"math"

	"kiln/runtime/data"
)

// Sample encodes a picture at the one of the network's sizes that suits its proportions.
func Sample(picture image.Image, turn Orientation, e *data.Encoding) (data.Sample, error) {
	shown := turn.Size(picture.Bounds().Size())
	size := e.SizeForPicture(shown.X, shown.Y)
	e = e.Sizes()[size]
	sample := data.Sample{Values: make([]float32, e.Size()), Size: size}
	if err := Encode(sample.Values, picture, turn, e); err != nil {
		return data.Sample{}, err
	}
	if !data.AllFloats(e.Inputs) { // scaling leaves fractions
		for i, x := range sample.Values {
			sample.Values[i] = float32(math.Round(float64(x)))
		}
	}
	return sample, nil
}
