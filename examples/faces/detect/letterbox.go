package detect

import "image"

// Letterbox says which part of a picture was scaled to which part of the network's input.
type Letterbox struct{ Picture, Input image.Rectangle }

// ToPicture moves faces from the input to the picture, in place. It cuts
// boxes at the picture's edges, and drops those that lie wholly in the bars.
func (l Letterbox) ToPicture(faces []Face) []Face {
	kept := faces[:0]
	for _, face := range faces {
		face.Box = Box{l.back(face.Box.Min), l.back(face.Box.Max)}.intersect(boxOf(l.Picture))
		for i, landmark := range face.Landmarks {
			face.Landmarks[i] = l.back(landmark)
		}
		if face.Box.area() > 0 {
			kept = append(kept, face)
		}
	}
	return kept
}

// back has a scale for each axis, as the input's part was rounded to whole pixels.
func (l Letterbox) back(p Point) Point {
	picture, input := boxOf(l.Picture), boxOf(l.Input)
	return Point{
		X: picture.Min.X + (p.X-input.Min.X)*float32(l.Picture.Dx())/float32(l.Input.Dx()),
		Y: picture.Min.Y + (p.Y-input.Min.Y)*float32(l.Picture.Dy())/float32(l.Input.Dy()),
	}
}
