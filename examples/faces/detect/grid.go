package detect

import "math"

// Grid is YuNet's outputs at one scale. Each cell, row by row, proposes one face.
type Grid struct {
	Stride  int // the side of a cell, in the input's pixels
	Columns int

	Class, Object []float32 // a probability for each cell
	Boxes         []float32 // 4 for each cell: the centre, and the logarithms of the width and the height
	Landmarks     []float32 // 10 for each cell: five points
}

// AppendFaces appends the proposals that have at least the given score, in the input's pixels.
func (g Grid) AppendFaces(faces []Face, minScore float32) []Face {
	for cell, class := range g.Class {
		if score := float32(math.Sqrt(float64(class * g.Object[cell]))); score >= minScore {
			faces = append(faces, g.face(cell, score))
		}
	}
	return faces
}

// face decodes a cell, whose values are in cells, from its own top left corner.
func (g Grid) face(cell int, score float32) Face {
	column, row, stride := float32(cell%g.Columns), float32(cell/g.Columns), float32(g.Stride)
	point := func(x, y float32) Point { return Point{(column + x) * stride, (row + y) * stride} }

	box, landmarks := g.Boxes[4*cell:], g.Landmarks[10*cell:]
	x, y, width, height := box[0], box[1], exp(box[2]), exp(box[3])
	face := Face{Score: score, Box: Box{point(x-width/2, y-height/2), point(x+width/2, y+height/2)}}
	for i := range face.Landmarks {
		face.Landmarks[i] = point(landmarks[2*i], landmarks[2*i+1])
	}
	return face
}

func exp(x float32) float32 { return float32(math.Exp(float64(x))) }
