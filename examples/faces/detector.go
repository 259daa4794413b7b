//go:build yunet

package main

import (
	"image"
	"sync"

	"kiln/examples/faces/detect"
	"kiln/examples/faces/yunet"
)

const side = 640 // of the network's input, in pixels

// Detector finds faces. It is safe for concurrent use.
type Detector struct {
	Model      *yunet.Model
	MinScore   float32
	MaxOverlap float32
}

// tensors are one call's megabytes, which later calls use again.
type tensors struct {
	in  yunet.Inputs
	out yunet.Outputs
}

var spareTensors = sync.Pool{New: func() any {
	input := yunet.Tensor[float32]{Shape: []int{1, 3, side, side}, Data: make([]float32, yunet.InputSize)}
	return &tensors{in: yunet.Inputs{Input: input}}
}}

// Detect returns the faces in a picture of any size, best first, in the picture's coordinates.
func (d *Detector) Detect(picture image.Image) ([]detect.Face, error) {
	t := spareTensors.Get().(*tensors)
	defer spareTensors.Put(t)

	from, to, err := d.Model.PlaceImage(picture)
	if err != nil {
		return nil, err
	}
	if err := d.Model.EncodeImage(t.in.Input.Data, picture); err != nil {
		return nil, err
	}
	if err := d.Model.Run(&t.out, &t.in); err != nil {
		return nil, err
	}

	var faces []detect.Face
	for _, grid := range grids(&t.out) {
		faces = grid.AppendFaces(faces, d.MinScore)
	}
	faces = detect.Suppress(faces, d.MaxOverlap)
	return detect.Letterbox{Picture: from, Input: to}.ToPicture(faces), nil
}

func grids(o *yunet.Outputs) [3]detect.Grid {
	return [3]detect.Grid{
		{Stride: 8, Columns: side / 8, Class: o.Cls8.Data, Object: o.Obj8.Data, Boxes: o.Bbox8.Data, Landmarks: o.Kps8.Data},
		{Stride: 16, Columns: side / 16, Class: o.Cls16.Data, Object: o.Obj16.Data, Boxes: o.Bbox16.Data, Landmarks: o.Kps16.Data},
		{Stride: 32, Columns: side / 32, Class: o.Cls32.Data, Object: o.Obj32.Data, Boxes: o.Bbox32.Data, Landmarks: o.Kps32.Data},
	}
}
