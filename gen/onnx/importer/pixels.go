package importer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"kiln/gen/emit/dataset"
	"kiln/gen/onnx/onnxpb"
	"kiln/gen/onnx/tensor"
	"kiln/runtime/data"
	"kiln/spec"
)

// takePixels records how pictures and 8-bit arrays become the network's input,
// and returns a sentence on that.
func (m *model) takePixels(network *spec.Network, options Options) string {
	var exported data.Encoding
	if text := m.property(data.MetadataKey); text != "" && json.Unmarshal([]byte(text), &exported) != nil {
		tensor.Fail("the model's %s metadata is damaged", data.MetadataKey)
	}
	d, shape := &network.Data, network.Input().Shape
	d.Resize, d.Invert = cmp.Or(options.Resize, string(exported.Resize)), exported.Invert
	d.BGR = options.BGR || strings.EqualFold(m.property(onnxpb.PixelFormatKey), onnxpb.BGR)
	if d.BGR && len(shape) > 1 && (len(shape) != 3 || shape[0] != 3) {
		tensor.Fail("the order B, G, R is for pictures with 3 channels, but the input's shape is %v", shape)
	}
	d.ByteRange = m.byteRange(*network.Input(), options, exported.KnownByteRange())
	if len(shape) != 3 {
		return ""
	}
	order := ""
	if shape[0] == 3 {
		order = map[bool]string{false: "R, G, B, from ", true: "B, G, R, from "}[d.BGR]
	}
	if d.ByteRange == nil {
		return " Image files are read as " + order + "0 to 1. If the model was trained on another range, give --mean and --std."
	}
	return fmt.Sprintf(" Image files are read as %s%v to %v.", order, d.ByteRange[0], d.ByteRange[1])
}

// byteRange returns what 0 and 255 become, or nil if nothing shows that.
func (m *model) byteRange(input spec.Input, options Options, exported []float64) []float64 {
	unchanged := []float64{0, data.White8}
	if options.Mean != nil || options.Std != nil { // these come first, so what the model says is of their result
		switch {
		case dataset.ScalesBytes(input), !couldBePicture(input.Shape) && slices.Max(input.Std) >= 1:
			return unchanged
		case len(input.Shape) == 3 && slices.Max(input.Std) <= 1:
			return []float64{0, 1}
		}
		return nil
	}
	if exported != nil {
		return exported
	}
	if name := m.property(onnxpb.PixelRangeKey); name != "" {
		for known, ends := range onnxpb.PixelRanges {
			if strings.EqualFold(name, known) {
				return ends
			}
		}
		tensor.Fail("the model's %s is %q, which ONNX does not define; give --mean and --std", onnxpb.PixelRangeKey, name)
	}
	if input.Type.Whole() || dataset.ScalesBytes(input) || !couldBePicture(input.Shape) {
		return unchanged
	}
	return nil
}

// couldBePicture also accepts a picture without an axis for its one channel, and a square one laid out flat.
func couldBePicture(shape spec.Shape) bool {
	const leastSide = 16
	isSquare := func(pixels float64) bool {
		side := math.Sqrt(pixels)
		return side >= leastSide && side == math.Floor(side)
	}
	size := float64(shape.Size())
	return len(shape) == 3 || len(shape) == 2 && slices.Min(shape) >= leastSide || len(shape) == 1 && (isSquare(size) || isSquare(size/3))
}

// property returns an entry of the metadata, whose key may be in any letter case.
func (m *model) property(key string) string {
	for _, entry := range m.Metadata {
		if strings.EqualFold(entry.Key, key) {
			return entry.Value
		}
	}
	return ""
}
