package importer

import (
	"reflect"
	"testing"

	"kiln/gen/onnx/onnxpb"
	"kiln/runtime/data"
	"kiln/spec"
)

func TestPixelsAreTakenAsTheModelSaysAndSurviveExport(t *testing.T) {
	picture, divided := classifier(0, 3, 4, 4), newGraph(13, 0, 3, 4, 4)
	divided.op("Relu", divided.op("Div", "x", 255.0))
	relu := func(shape ...int) graph {
		g := newGraph(13, shape...)
		g.op("Relu", "x")
		return g
	}
	saying := func(key, value string) []byte {
		g := classifier(0, 3, 4, 4)
		g.Metadata = []*onnxpb.Entry{{Key: key, Value: value}}
		return g.bytes()
	}
	eightBit := newGraph(13)
	eightBit.Graph.Inputs[0] = declared("x", onnxpb.Element_UINT8, 0, 3, 4, 4)
	eightBit.op("Relu", eightBit.op("Cast", "x", with{"to": int(onnxpb.Element_FLOAT)}))
	bytes := []float64{0, 255}
	for name, c := range map[string]struct {
		model   []byte
		options Options
		want    spec.Data
	}{
		"nothing said":     {picture.bytes(), Options{}, spec.Data{}},
		"--bgr":            {picture.bytes(), Options{BGR: true}, spec.Data{BGR: true}},
		"--resize":         {picture.bytes(), Options{Resize: "pad"}, spec.Data{Resize: "pad"}},
		"Bgr8":             {saying("Image.BitmapPixelFormat", "Bgr8"), Options{}, spec.Data{BGR: true}},
		"in another case":  {saying("image.bitmappixelformat", "BGR8"), Options{}, spec.Data{BGR: true}},
		"Rgb8":             {saying("Image.BitmapPixelFormat", "Rgb8"), Options{}, spec.Data{}},
		"0 to 255":         {saying("Image.NominalPixelRange", "NominalRange_0_255"), Options{}, spec.Data{ByteRange: bytes}},
		"-1 to 1":          {saying("Image.NominalPixelRange", "Normalized_1_1"), Options{}, spec.Data{ByteRange: []float64{-1, 1}}},
		"--std besides":    {saying("Image.NominalPixelRange", "NominalRange_0_255"), Options{Std: []float64{1. / 255}}, spec.Data{ByteRange: []float64{0, 1}}},
		"its own division": {divided.bytes(), Options{}, spec.Data{ByteRange: bytes}},
		"an 8-bit input":   {eightBit.bytes(), Options{}, spec.Data{ByteRange: bytes}},
		"a row of numbers": {relu(0, 4).bytes(), Options{}, spec.Data{ByteRange: bytes}},
		"a flat picture":   {relu(0, 784).bytes(), Options{}, spec.Data{}},
		"trained by kiln": {
			saying(data.MetadataKey, `{"version":1,"kind":"arrays","resize":"pad","invert":true,"to_255":true}`), Options{},
			spec.Data{Resize: "pad", Invert: true, ByteRange: bytes},
		},
	} {
		result, err := importBytes(c.model, c.options)
		for _, step := range []string{"imported", "exported and imported again"} {
			if err != nil {
				t.Fatalf("%s, %s: %v", name, step, err)
			}
			if got := result.Network.Data; !reflect.DeepEqual(got, c.want) {
				t.Errorf("%s, %s: got %+v, want %+v", name, step, got, c.want)
			}
			result, err = importBytes(exported(t, result.Network, result.Weights), Options{})
		}
	}
	_, err := importBytes(classifier(0, 1, 4, 4).bytes(), Options{BGR: true})
	expectError(t, err, "3 channels")
	_, err = importBytes(saying("Image.NominalPixelRange", "Wide"), Options{})
	expectError(t, err, `"Wide"`)
}
