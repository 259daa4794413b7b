package detect

import (
	"image"
	"image/color"
	"math"
	"slices"
	"testing"
)

func box(left, top, right, bottom float32) Box { return Box{Point{left, top}, Point{right, bottom}} }

func TestOverlap(t *testing.T) {
	for name, c := range map[string]struct {
		a, b Box
		want float32
	}{
		"the same":           {box(1, 2, 5, 8), box(1, 2, 5, 8), 1},
		"shifted":            {box(0, 0, 4, 4), box(1, 0, 5, 4), 0.6},
		"one within another": {box(0, 0, 4, 4), box(1, 1, 3, 3), 0.25},
		"touching":           {box(0, 0, 4, 4), box(4, 0, 8, 4), 0},
		"apart on both axes": {box(0, 0, 4, 4), box(6, 6, 9, 9), 0},
		"both empty":         {Box{}, Box{}, 0},
	} {
		if got, swapped := c.a.Overlap(c.b), c.b.Overlap(c.a); got != c.want || swapped != c.want {
			t.Errorf("%s: got %v and %v, want %v", name, got, swapped, c.want)
		}
	}
}

func TestGridDecodesTheCellsThatScoreEnough(t *testing.T) {
	g := Grid{
		Stride: 16, Columns: 3,
		Class:  []float32{1, 0.1, float32(math.NaN()), 0, 0, 1},
		Object: []float32{0.1, 1, 1, 0, 0, 0.25},
		Boxes:  make([]float32, 6*4), Landmarks: make([]float32, 6*10),
	}
	copy(g.Boxes[5*4:], []float32{0.5, 0.25, 0, math.Ln2})
	copy(g.Landmarks[5*10:], []float32{0, 0, 1, 0, 0.5, 0.5, -1, 1, 1, 2})

	earlier := Face{Score: 0.9}
	want := []Face{earlier, {Score: 0.5, Box: box(32, 4, 48, 36), Landmarks: [5]Point{{32, 16}, {48, 16}, {40, 24}, {16, 32}, {48, 48}}}}
	if got := g.AppendFaces([]Face{earlier}, 0.5); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSuppress(t *testing.T) {
	at := func(left, score float32) Face { return Face{Score: score, Box: box(left, 0, left+4, 4)} }
	for name, c := range map[string]struct {
		faces      []Face
		maxOverlap float32
		want       []Face
	}{
		"none":                        {nil, 0.3, nil},
		"best first":                  {[]Face{at(0, 0.7), at(10, 0.9)}, 0.3, []Face{at(10, 0.9), at(0, 0.7)}},
		"the better of two":           {[]Face{at(0, 0.7), at(1, 0.9)}, 0.3, []Face{at(1, 0.9)}},
		"the first of equals":         {[]Face{at(1, 0.7), at(0, 0.7)}, 0.3, []Face{at(1, 0.7)}},
		"just at the limit":           {[]Face{at(0, 0.9), at(1, 0.7)}, 0.6, []Face{at(0, 0.9), at(1, 0.7)}},
		"a dropped face hides no one": {[]Face{at(0, 0.9), at(2, 0.8), at(4, 0.7)}, 0.3, []Face{at(0, 0.9), at(4, 0.7)}},
	} {
		if got := Suppress(c.faces, c.maxOverlap); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestLetterboxLeadsBackToThePicture(t *testing.T) {
	wide := Letterbox{Picture: image.Rect(0, 0, 1920, 1080), Input: image.Rect(0, 140, 640, 500)}
	tall := Letterbox{Picture: image.Rect(10, 20, 90, 340), Input: image.Rect(240, 0, 400, 640)}
	stretched := Letterbox{Picture: image.Rect(0, 0, 1280, 320), Input: image.Rect(0, 0, 640, 640)}
	for name, c := range map[string]struct {
		letterbox Letterbox
		in, want  Box
	}{
		"wide":                    {wide, box(100, 150, 200, 300), box(300, 30, 600, 480)},
		"tall, not at the origin": {tall, box(250, 100, 300, 200), box(15, 70, 40, 120)},
		"stretched":               {stretched, box(10, 10, 20, 20), box(20, 5, 40, 10)},
		"over the edges":          {wide, box(600, 100, 700, 200), box(1800, 0, 1920, 180)},
	} {
		got := c.letterbox.ToPicture([]Face{{Score: 0.5, Box: c.in}})
		if len(got) != 1 || got[0].Box != c.want || got[0].Score != 0.5 {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}

	inBar := Face{Box: box(10, 10, 50, 50)}
	atEdge := Face{Box: box(10, 130, 50, 170), Landmarks: [5]Point{{20, 135}, 4: {40, 160}}}
	got := wide.ToPicture([]Face{inBar, atEdge})
	if len(got) != 1 || got[0].Landmarks[0] != (Point{60, -15}) || got[0].Landmarks[4] != (Point{120, 60}) {
		t.Errorf("got %v, want only the face at the edge, with its landmarks not cut", got)
	}
}

func TestDrawMarksACopy(t *testing.T) {
	picture := image.NewRGBA(image.Rect(5, 5, 50, 50))
	grey := color.RGBA{99, 99, 99, 255}
	picture.SetRGBA(15, 30, grey)
	face := Face{Box: box(9.6, 10.4, 40, 45), Landmarks: [5]Point{2: {25, 20}}}
	canvas := Draw(picture, []Face{face})
	for p, want := range map[image.Point]color.RGBA{
		{10, 30}: boxColour, {39, 30}: boxColour, {25, 10}: boxColour, {25, 44}: boxColour,
		{9, 30}: {}, {40, 30}: {}, {25, 9}: {}, {25, 45}: {},
		{25, 20}: landmarkColour, {15, 30}: grey,
	} {
		if got := canvas.RGBAAt(p.X, p.Y); got != want {
			t.Errorf("%v is %v, want %v", p, got, want)
		}
	}
	if picture.RGBAAt(10, 30) == boxColour {
		t.Error("the picture itself was drawn on")
	}
}
