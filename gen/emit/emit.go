// Package emit wraps a network's kernels as a Go package or as a program.
package emit

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"go/format"
	"path"
	"sync"
	"text/template"

	"kiln/gen/compiler"
	"kiln/gen/emit/describe"
	"kiln/gen/emit/toolchain"
	"kiln/runtime/data"
	"kiln/runtime/model"
	_ "kiln/runtime/text" // for weights that have a tokenizer
	"kiln/runtime/weights"
	"kiln/spec"
)

const (
	kernelsDir = "internal/kernels"

	// WeightsFile is where a generated package keeps its weights.
	WeightsFile = "embedded.safetensors"
)

//go:embed templates
var templateFiles embed.FS

// Model is what code is generated from.
type Model struct {
	Net     *spec.Network
	Weights *weights.File
	Compile compiler.Options // the user's choices, to which emit adds its own
}

// view is what the templates see.
type view struct {
	Package, ImportPath string
	Sizes               []sizeView
	Network             model.Network
	About               model.Description
	Encoding            *data.Encoding
	Answers             model.Answers
	Hash                string
	Rows                bool   // the package has a Row type
	Ranks               bool   // it scores pairs of texts
	Files               bool   // or reads files of one sample
	Weights             string // the file to embed; empty if weights are given at run time

	files toolchain.Files
}

// sizeView is the network at one size of input.
type sizeView struct {
	model.Network
	Kernels string // import path
}

// TakesFloats reports whether the network has one input, of floats and of a fixed shape, and so Forward and its kin.
func (v *view) TakesFloats() bool {
	return len(v.Network.Data.Inputs) == 1 && data.AllFloats(v.Network.Data.Inputs) && !v.Network.Data.Inputs[0].Ragged()
}

// Predicts reports whether any method gives a Prediction.
func (v *view) Predicts() bool {
	return v.TakesFloats() || v.Encoding.Text != nil && !v.Encoding.Embeds()
}

// Verb starts the names of the methods that give predictions.
func (v *view) Verb() string {
	if v.About.Task == model.Regress {
		return "Predict"
	}
	return "Classify"
}

// newView describes the package at importPath, but generates nothing.
func (m Model) newView(name, importPath string) (*view, error) {
	v := &view{Package: name, ImportPath: importPath, Network: describe.Network(m.Net, m.Weights.Tensors), files: toolchain.Files{}}
	v.Network.Int8, v.Network.BF16 = m.Weights.Tensors.QuantisedLayers(), m.Compile.BF16
	described, err := model.Wrap(nil, v.Network, m.Weights)
	if err != nil {
		return nil, err
	}
	v.About, v.Encoding, v.Ranks = described.Describe(), described.Encoding(), described.Ranks()
	for i, size := range v.Network.Sizes() {
		v.Sizes = append(v.Sizes, sizeView{size, path.Join(importPath, kernelsDirOf(i))})
	}
	return v, nil
}

// fullView is newView with the kernels, the weights and known answers.
func (m Model) fullView(name, importPath string) (*view, error) {
	v, err := m.newView(name, importPath)
	if err != nil {
		return nil, err
	}
	var group sync.WaitGroup
	var answersErr error
	group.Go(func() { v.Answers, answersErr = describe.Answers(m.Net, m.Weights.Tensors, m.Compile.BF16) })
	group.Go(func() { v.Hash = model.Hash(v.Network, m.Weights) })
	err = m.compile(v.files)
	group.Wait()
	v.Weights, v.Answers.Hash, v.files[WeightsFile] = WeightsFile, v.Hash, m.Weights.Encode() // last, when the oracle's copies are garbage
	return v, cmp.Or(err, answersErr)
}

func kernelsDirOf(size int) string {
	if size == 0 {
		return kernelsDir
	}
	return path.Join(kernelsDir, fmt.Sprint("size", size+1))
}

// compile adds to files a package of kernels for each size.
func (m Model) compile(files toolchain.Files) error {
	for i, net := range m.Net.Sizes() {
		options := m.Compile
		options.Mode, options.Package, options.Engine = compiler.Predict, path.Base(kernelsDirOf(i)), toolchain.Engine
		sources, err := compiler.Sources(net, options)
		if err != nil {
			return err
		}
		for name, source := range sources {
			files[path.Join(kernelsDirOf(i), name)] = source
		}
	}
	return nil
}

// render adds a Go file for each of the named templates.
func (v *view) render(names ...string) error {
	templates := template.New("").Funcs(template.FuncMap{"literal": literal, "fields": fields, "base": path.Base})
	templates = template.Must(templates.ParseFS(templateFiles, "templates/*.tmpl"))
	for _, name := range names {
		var text bytes.Buffer
		err := templates.ExecuteTemplate(&text, name+".tmpl", v)
		if err == nil {
			v.files[name], err = format.Source(text.Bytes())
		}
		if err != nil {
			return fmt.Errorf("generating %s: %w", name, err)
		}
	}
	return nil
}
