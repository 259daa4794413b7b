package main

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"kiln/gen/emit/toolchain"
	"kiln/runtime/data/datatest"
)

// spotter returns the spec and weights of a network with YuNet's ports, which like it takes B, G, R from 0 to 255.
// It finds red cells at stride 8, green at 16 and blue at 32, and gives each a box of 4 by 2 cells about its centre.
func spotter() (spec, weights string) {
	layers, outputs := "", ""
	for i, colour := range []string{"[0, 0, 0.04]", "[0, 0.04, 0]", "[0.04, 0, 0]"} {
		stride := 8 << i
		layers += fmt.Sprintf("  - avgpool: {name: cells%d, from: input, kernel: %[1]d}\n", stride)
		for _, head := range []struct {
			name                     string
			size                     int
			activation, weight, bias string
		}{
			{"cls", 1, ", activation: sigmoid", colour, "-7"},
			{"obj", 1, "", "0", "1"},
			{"bbox", 4, "", "0", "[0.5, 0.5, 1.386294, 0.693147]"},
			{"kps", 10, "", "0", "0.5"},
		} {
			port := fmt.Sprint(head.name, "_", stride)
			layers += fmt.Sprintf("  - conv: {name: %s_conv, from: cells%d, filters: %d, kernel: 1%s}\n", port, stride, head.size, head.activation)
			layers += fmt.Sprintf("  - transpose: {name: %s_rows, axes: [1, 2, 0]}\n", port)
			outputs += fmt.Sprintf("  %s: {from: %[1]s_rows, dims: [batch, %d, %d]}\n", port, 640/stride*640/stride, head.size)
			weights += fmt.Sprintf("%s_conv.weight: %s\n%[1]s_conv.bias: %[3]s\n", port, head.weight, head.bias)
		}
	}
	return "name: spotter\ninput: {shape: [3, 640, 640]}\nlayers:\n" + layers + "outputs:\n" + outputs, weights
}

// newFacesExample copies examples/faces into a module of its own, and generates its package from spotter.
func newFacesExample(t *testing.T) *workspace {
	pins := toolchain.Pins() // in place of go mod tidy, which needs a network
	spec, weights := spotter()
	w := newWorkspace(t, map[string]string{
		"go.mod": strings.Replace(string(pins["go.mod"]), "module kiln", "module kiln/examples/faces", 1), "go.sum": string(pins["go.sum"]),
		"spotter.yaml": spec, "spotter.txt": weights,
	})
	example := os.DirFS("../../examples/faces")
	for _, pattern := range []string{"*.go", "detect/*.go", "yunet/generate.go"} {
		names, err := fs.Glob(example, pattern)
		w.must(err)
		for _, name := range names {
			content, err := fs.ReadFile(example, name)
			w.must(err)
			w.write(name, string(content))
		}
	}
	w.run("kiln weights set spotter.yaml --from spotter.txt -o spotter.weights")
	w.run("kiln export spotter.yaml --weights spotter.weights -o yunet/yunet_s_640_640.onnx")

	kiln, _ := os.Executable()
	w.must(os.Symlink(kiln, w.path("kiln")))
	generate := w.command("go generate ./yunet")
	generate.Env = append(generate.Environ(), "PATH="+w.dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	if output, err := generate.CombinedOutput(); err != nil {
		t.Fatalf("go generate: %v\n%s", err, output)
	}
	return w
}

func TestFacesExample(t *testing.T) {
	w := newFacesExample(t)
	w.run("go vet -tags yunet .")
	w.run("go build -tags yunet -o faces .")

	for _, c := range []struct {
		size  image.Point
		spots map[image.Rectangle]color.RGBA
		want  string
		edge  image.Point // of a box
	}{
		{ // halved, below a bar of 160
			image.Pt(1280, 640),
			map[image.Rectangle]color.RGBA{
				image.Rect(160, 96, 176, 112):  {R: 255, A: 255},
				image.Rect(176, 96, 192, 112):  {R: 240, A: 255}, // hidden by its brighter neighbour
				image.Rect(640, 320, 672, 352): {G: 255, A: 255},
				image.Rect(1216, 0, 1280, 64):  {B: 255, A: 255}, // its box is cut
			},
			"(136,88)-(200,120) (592,304)-(720,368) (1120,0)-(1280,96)", image.Pt(592, 330),
		},
		{ // doubled, beside a bar of 224
			image.Pt(96, 320),
			map[image.Rectangle]color.RGBA{image.Rect(40, 200, 48, 208): {G: 255, A: 255}},
			"(28,196)-(60,212)", image.Pt(28, 204),
		},
	} {
		picture := image.NewRGBA(image.Rectangle{Max: c.size})
		draw.Draw(picture, picture.Rect, image.Black, image.Point{}, draw.Src)
		for r, colour := range c.spots {
			draw.Draw(picture, r, image.NewUniform(colour), image.Point{}, draw.Src)
		}
		w.write("in.png", string(datatest.PNG(t, picture)))

		var boxes []string
		for line := range strings.Lines(w.run("./faces -o out.png in.png")) {
			boxes = append(boxes, strings.Fields(line)[1])
		}
		if slices.Sort(boxes); !slices.Equal(boxes, slices.Sorted(strings.FieldsSeq(c.want))) {
			t.Errorf("%v: got the boxes %v, want %s", c.size, boxes, c.want)
		}
		drawn, err := png.Decode(strings.NewReader(w.read("out.png")))
		w.must(err)
		if got := drawn.At(c.edge.X, c.edge.Y); drawn.Bounds() != picture.Rect || got != (color.RGBA{G: 255, A: 255}) {
			t.Errorf("%v: the drawing is %v, with %v on a box's edge", c.size, drawn.Bounds(), got)
		}
	}
	w.fail("./faces spotter.txt", "spotter.txt: not a PNG")
	w.fail("./faces -score 60 in.png", "from 0 to 1")
}
