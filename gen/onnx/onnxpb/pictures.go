package onnxpb

// The metadata by which ONNX says how a model takes pictures. Letter case does not count.
const (
	PixelFormatKey = "Image.BitmapPixelFormat"
	PixelRangeKey  = "Image.NominalPixelRange"

	BGR = "Bgr8"
)

// PixelRanges holds what black and white are, for each value of PixelRangeKey.
var PixelRanges = map[string][]float64{
	"NominalRange_0_255":  {0, 255},
	"NominalRange_16_235": {16, 235},
	"Normalized_0_1":      {0, 1},
	"Normalized_1_1":      {-1, 1},
}
