package main

import (
	"go/format"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"kiln/gen/emit/toolchain"
)

// pictures has names that would break out of a comment or a string.
const pictures = `name: "pictures */ \"kiln/runtime/serve\" {{.}}"
input: {shape: [1, 8, 8]}
classes: ["a\"b", "c` + "`" + `d", e]
layers:
  - conv: {filters: 3, kernel: 3, activation: relu}
  - maxpool: {kernel: 2}
  - flatten
  - dense: {units: 3, activation: softmax}
`

const twoModels = `package main

import (
	"fmt"
	"image"
	"strings"

	"app/internal/pictures"
	"app/sides"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	a, b := must(pictures.New(pictures.WithThreads(1))), must(sides.New(sides.WithISA("generic")))
	defer a.Close()
	defer b.Close()
	fmt.Println(pictures.InputSize, a.Classes(), len(must(a.ClassifyImage(image.NewGray(image.Rect(0, 0, 30, 20)))).Top(2)))
	fmt.Println(must(b.ClassifyRow(sides.Row{X: 2, Y: -1})).Label, must(b.ClassifyReader(strings.NewReader("y,x\n2,-1\n")))[0].Label)
	fmt.Println(must(b.ClassifyRow(sides.Row{X: 2000})).Unusual, must(b.ClassifyReader(strings.NewReader("y,x\n2000,1\n")))[0].Unusual)
}
`

func TestTwoGeneratedPackagesInOneProgram(t *testing.T) {
	pins := toolchain.Pins() // in place of go mod tidy, which needs a network
	w := newWorkspace(t, map[string]string{
		"go.mod": strings.Replace(string(pins["go.mod"]), "module kiln", "module app", 1), "go.sum": string(pins["go.sum"]),
		"main.go": twoModels, "pictures.yaml": pictures, "sides.yaml": sides("lr: 0.02, epochs: 5, validation: 0.1"), "d.csv": points(300, 1, 0),
	})
	kiln, _ := os.Executable()
	w.write("sides/generate.go", "package sides\n\n//go:generate "+kiln+" gen ../sides.yaml --weights ../sides.weights -o .\n")
	w.writeFresh("pictures.yaml", "pictures.weights")
	w.run("kiln train sides.yaml --data d.csv -o sides.weights")
	w.run("go generate ./sides")

	const gen = "kiln gen pictures.yaml --weights pictures.weights -o internal/pictures"
	w.run("kiln gen sides.yaml --weights sides.weights -o internal/pictures") // leaves files that the next run must remove
	w.fail(gen+" --check", "out of date")
	w.run(gen)
	w.run(gen + " --check")

	w.run("go run .", "64 [a\"b c`d e] 2\nbelow above\n[x] [y]\n")
	w.run("go vet ./...")
	w.run("go test -vet=off ./sides ./internal/pictures")
	for dir, unwanted := range map[string][]string{"sides": {"image"}, "internal/pictures": {"/tables"}} {
		linked := w.run("go list -deps ./" + dir)
		for _, name := range append(unwanted, "net/http", "yaml", "avo", "kong", "kiln/") {
			if strings.Contains(linked, name) {
				t.Errorf("%s links %s", dir, name)
			}
		}
	}
	w.run("kiln gen sides.yaml --weights sides.weights --no-decoders -o bare")
	w.run("kiln gen pictures.yaml --weights pictures.weights --no-decoders -o bare/pictures")
	w.write("bare/pictures/use.go", "package pictures\n\nvar _, _ = (*Model).EncodeImage, (*Model).ClassifyImage\n")
	w.run("go vet ./bare/...")
	if modules := strings.Fields(w.run("go list -deps -f {{with.Module}}{{.Path}}{{end}} ./bare/...")); slices.ContainsFunc(modules, func(name string) bool {
		return name != "app" && name != "golang.org/x/sys"
	}) {
		t.Errorf("without decoders, the package needs %v", modules)
	}
	w.must(fs.WalkDir(os.DirFS(w.dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".go" {
			if formatted, _ := format.Source([]byte(w.read(name))); string(formatted) != w.read(name) {
				t.Errorf("%s is not formatted", name)
			}
		}
		return err
	}))
}

func TestBuiltBinaryStandsAlone(t *testing.T) {
	w := newWorkspace(t, map[string]string{"net.yaml": pictures})
	w.writeFresh("net.yaml", "w")
	w.run("kiln build net.yaml --weights w -o net")
	w.must(os.Remove(w.path("w")))
	w.with("PATH=").run("./net selftest", "generic")
	digit, err := os.ReadFile("../../testdata/seven.png")
	w.must(err)
	w.write("seven.png", string(digit))
	w.run("./net predict seven.png --json", `"label"`, `"probability"`)
}
