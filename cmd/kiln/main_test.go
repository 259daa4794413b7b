package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"kiln/gen/emit/toolchain"
	"kiln/gen/parameters"
	"kiln/runtime/weights"
	"kiln/spec"
)

const actAsKiln = "KILN_TEST_ACT_AS_KILN"

// TestMain lets the test binary stand in for kiln, so that commands run as users run them.
func TestMain(m *testing.M) {
	if os.Getenv(actAsKiln) != "" {
		main()
		return
	}
	cache, err := os.MkdirTemp("", "kiln-test-")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(cache) }()
	for name, value := range map[string]string{actAsKiln: "1", "KILN_CACHE": cache, "GOPROXY": "off"} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// workspace is a scratch folder in which commands run.
type workspace struct {
	*testing.T
	dir string
	env []string
}

func newWorkspace(t *testing.T, files map[string]string) *workspace {
	t.Parallel()
	w := &workspace{T: t, dir: t.TempDir()}
	for name, content := range files {
		w.write(name, content)
	}
	return w
}

func (w *workspace) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *workspace) path(name string) string { return filepath.Join(w.dir, name) }

func (w *workspace) write(name, content string) {
	w.Helper()
	w.must(toolchain.WriteFiles(w.dir, toolchain.Files{name: []byte(content)}))
}

func (w *workspace) read(name string) string {
	w.Helper()
	content, err := os.ReadFile(w.path(name))
	w.must(err)
	return string(content)
}

func (w *workspace) exists(name string) bool {
	_, err := os.Stat(w.path(name))
	return err == nil
}

// writeFresh gives a spec weights without training it.
func (w *workspace) writeFresh(specName, name string) {
	w.Helper()
	net, err := spec.Load(w.path(specName))
	w.must(err)
	w.write(name, string((&weights.File{Tensors: parameters.Fresh(net, 0)}).Encode()))
}

func (w *workspace) with(env ...string) *workspace { return &workspace{w.T, w.dir, env} }

// command splits a line at its spaces.
func (w *workspace) command(line string) *exec.Cmd {
	words := strings.Fields(line)
	if words[0] == "go" {
		return toolchain.Go(w.dir, words[1:]...)
	}
	if words[0] == "kiln" {
		words[0], _ = os.Executable()
	}
	command := exec.Command(words[0], words[1:]...)
	command.Dir, command.Env = w.dir, append(os.Environ(), w.env...)
	return command
}

func (w *workspace) try(line string) (stdout, stderr string, err error) {
	var out, errs bytes.Buffer
	command := w.command(line)
	command.Stdout, command.Stderr = &out, &errs
	err = command.Run()
	return out.String(), errs.String(), err
}

// run requires success, and output that has each of the wanted texts. It returns the standard output.
func (w *workspace) run(line string, wanted ...string) string {
	w.Helper()
	stdout, stderr, err := w.try(line)
	if err != nil {
		w.Fatalf("%s: %v\n%s%s", line, err, stdout, stderr)
	}
	w.contains(line, stdout+stderr, wanted)
	return stdout
}

// fail requires failure, explained by a last line that has each of the wanted texts.
func (w *workspace) fail(line string, wanted ...string) {
	w.Helper()
	_, stderr, err := w.try(line)
	if err == nil || strings.Contains(stderr, "goroutine") {
		w.Errorf("%s: %v\n%s", line, err, stderr)
	}
	stderr = strings.TrimSpace(stderr)
	w.contains(line, stderr[strings.LastIndexByte(stderr, '\n')+1:], wanted)
}

func (w *workspace) contains(line, output string, wanted []string) {
	w.Helper()
	for _, want := range wanted {
		if !strings.Contains(output, want) {
			w.Errorf("%s: want %q in:\n%s", line, want, output)
		}
	}
}

// records runs a command that prints lines of JSON, and returns their numbers.
func (w *workspace) records(line string, wanted ...string) (records []map[string]float64) {
	w.Helper()
	for text := range strings.Lines(w.run(line, wanted...)) {
		var fields map[string]any
		w.must(json.Unmarshal([]byte(text), &fields))
		record := map[string]float64{}
		for key, value := range fields {
			if number, ok := value.(float64); ok {
				record[key] = number
			}
		}
		records = append(records, record)
	}
	return records
}

// points returns a table of two numbers and the side of a line that they lie on. A share of the labels is random.
func points(rows int, seed uint64, noise float64) string {
	random := rand.New(rand.NewPCG(seed, 0))
	table := []byte("x,y,side\n")
	for range rows {
		x, y, side := random.NormFloat64(), random.NormFloat64(), "below"
		if above := y > x; above != (random.Float64() < noise/2) {
			side = "above"
		}
		table = fmt.Appendf(table, "%.4f,%.4f,%s\n", x, y, side)
	}
	return string(table)
}

// sides is a spec for points. Settings that are not compiled in let tests share one program.
func sides(settings string) string {
	return `name: sides
input: {shape: [2]}
layers:
  - dense: {name: hidden, units: 24, activation: relu}
  - dropout: {rate: 0.1}
  - dense: {name: out, units: 2}
loss: cross_entropy
train: {optimizer: adam, batch: 16, ` + settings + "}\n"
}
