package exporter

import (
	"slices"

	"kiln/gen/onnx/onnxpb"
	"kiln/runtime/data"
)

// describePictures says in ONNX's own metadata how the model takes pictures,
// and reports whether the encoding has anything to say of them.
func describePictures(metadata map[string]string, e *data.Encoding) bool {
	if e.BGR {
		metadata[onnxpb.PixelFormatKey] = onnxpb.BGR
	}
	for name, ends := range onnxpb.PixelRanges {
		if e.TakesImages() && slices.Equal(ends, e.KnownByteRange()) {
			metadata[onnxpb.PixelRangeKey] = name
		}
	}
	return e.BGR || e.ByteRange != nil || e.Resize != "" || e.Invert
}
