package app

import (
	"bufio"
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"kiln/runtime/data"
	"kiln/runtime/engine"
	"kiln/runtime/model"
	"kiln/runtime/model/modeltest"
	"kiln/runtime/weights"
)

// colours is a classifier of one pixel, whose probabilities are its channels.
func colours(t *testing.T) Bundle {
	options := data.Options{Shape: []int{3, 1, 1}, Outputs: 3, Loss: "cross_entropy", Activation: "softmax"}
	encoding := data.NewEncoding(options)
	encoding.Kind, encoding.Classes = data.Images, []string{"red", "green", "blue"}
	return Bundle{Network: modeltest.Network(options), Weights: modeltest.Weights(t, encoding).Encode()}
}

// doubler predicts twice a table's column x.
func doubler(t *testing.T) Bundle {
	options := data.Options{Shape: []int{1}, Outputs: 1, Loss: "mse"}
	encoding := data.NewEncoding(options)
	encoding.Kind, encoding.Targets = data.Tables, []data.Target{{Name: "y", Scale: 2, Mean: 5}}
	encoding.Table = &data.Table{
		Columns: []data.Column{{Name: "x", Kind: data.Number, Factor: 1}},
		Targets: []string{"y"}, Names: []string{"x", "y"}, Header: true,
	}
	return Bundle{Network: modeltest.Network(options), Weights: modeltest.Weights(t, encoding).Encode()}
}

func picture(size int, r, g, b uint8) string {
	canvas := image.NewRGBA(image.Rect(0, 0, size, size))
	draw.Draw(canvas, canvas.Rect, image.NewUniform(color.RGBA{r, g, b, 255}), image.Point{}, draw.Src)
	var file bytes.Buffer
	_ = png.Encode(&file, canvas)
	return file.String()
}

func writeFiles(t *testing.T, files map[string]string) {
	for path, content := range files {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func newSession(bundle Bundle) *session {
	return &session{Bundle: bundle, start: func(network model.Network, file *weights.File, _ engine.Options) (*model.Model, error) {
		return modeltest.Start(network, file)
	}}
}

func TestCommands(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{
		"set/red/a.png":    picture(4, 204, 51, 0),
		"set/red/b.png":    picture(1, 0, 0, 255),
		"set/blue/c.png":   picture(1, 0, 0, 255),
		"set/.hidden.png":  picture(1, 0, 255, 0),
		"broken.png":       picture(4, 0, 0, 0)[:40],
		"rows.csv":         "y,x\n2,1\n8,2\n",
		"other.safetensor": string(modeltest.Weights(t, nil).Encode()),
	})
	for _, c := range []struct {
		bundle         Bundle
		command, stdin string
		status         int
		stdout, stderr string
	}{
		{colours(t), "predict set/red/a.png", "", 0, "set/red/a.png\tred\t0.8000\n", ""},
		{colours(t), "predict set/red/a.png --top 2", "", 0, "\tred\t0.8000\tgreen\t0.2000\n", ""},
		{colours(t), "predict set", "", 0, "set/blue/c.png\tblue\t1.0000\nset/red/a.png\tred\t0.8000\nset/red/b.png\tblue\t1.0000\n", ""},
		{colours(t), "predict --json", picture(1, 0, 255, 0), 0, `{"source":"stdin","label":"green","probability":1}` + "\n", ""},
		{colours(t), "predict broken.png set/blue", "", 1, "set/blue/c.png\tblue", "broken.png"},
		{colours(t), "predict missing.png", "", 1, "", "missing.png"},
		{colours(t), "predict - -", "", 1, "", "only once"},
		{colours(t), "predict --top=-1", "", 1, "", "--top"},
		{colours(t), "predict set/blue --weights other.safetensor", "", 0, "c.png\t2\t", ""},
		{colours(t), "predict set/blue --weights rows.csv", "", 1, "", "rows.csv: not a safetensors file"},
		{colours(t), "eval set --json", "", 0, `"confusion":[[1,0,1],[0,0,0],[0,0,1]]`, ""},
		{colours(t), "eval set", "", 0, "accuracy  66.67%\nbaseline  66.67%", ""},
		{colours(t), "eval set", "", 0, "blue        1     50.00%  100.00%\n", ""},
		{colours(t), "info", "", 0, "classes     red, green, blue\n", ""},
		{colours(t), "selftest --weights other.safetensor", "", 1, "", "built-in weights"},
		{colours(t), "serve --max-body 0", "", 2, "", "above zero"},
		{colours(t), "guess", "", 2, "", "see net --help"},
		{doubler(t), "predict -", "x\n1.5\n", 0, "\t3\n", ""},
		{doubler(t), "predict rows.csv --json", "", 0, `"value":4}`, ""},
		{doubler(t), "eval rows.csv --json", "", 0, `"mae":2,"baseline_rmse":3}`, ""},
		{doubler(t), "eval rows.csv", "", 0, "rmse      2.8284\nbaseline  3 ", ""},
		{doubler(t), "info --json", "", 0, `"columns":["x"],"targets":["y"]`, ""},
	} {
		var stdout, stderr bytes.Buffer
		s := newSession(c.bundle)
		s.stdin, s.stdout, s.stderr = strings.NewReader(c.stdin), bufio.NewWriter(&stdout), &stderr
		status := s.run(strings.Fields("bin/net " + c.command))
		if status != c.status || !has(&stdout, c.stdout) || !has(&stderr, c.stderr) {
			t.Errorf("%s: status %d\n%s%s", c.command, status, &stdout, &stderr)
		}
	}
}

// has wants the part in the output or, if the part is empty, no output.
func has(output *bytes.Buffer, part string) bool {
	return strings.Contains(output.String(), part) && (part != "" || output.Len() == 0)
}

func TestTheServerReadsImagesWithinItsLimit(t *testing.T) {
	m, _, err := newSession(colours(t)).open()
	if err != nil {
		t.Fatal(err)
	}
	server := (&serveCommand{MaxMemory: leastMemory, MaxBody: 1 << 20, MaxPixels: 100, MaxSamples: 1, Timeout: time.Minute}).server(m, "")
	for body, status := range map[string]int{picture(10, 255, 0, 0): 200, picture(11, 255, 0, 0): 413, "not a picture": 400} {
		recorder := httptest.NewRecorder()
		server.ServeHTTP(recorder, httptest.NewRequest("POST", "/predict", strings.NewReader(body)))
		if recorder.Code != status {
			t.Errorf("got %d %s, want %d", recorder.Code, recorder.Body, status)
		}
	}
}

func TestNamesCannotBreakALine(t *testing.T) {
	for name, want := range map[string]string{"café au lait": "café au lait", "a\tb\n": `"a\tb\n"`, "\x1b[2J": `"\x1b[2J"`} {
		if got := plain(name); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
