package output

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// Kind is a sort of file, as a message names it.
type Kind string

// The kinds that commands write.
const (
	Spec       Kind = "a spec"
	Weights    Kind = "weights"
	Checkpoint Kind = "a checkpoint"
	Model      Kind = "an ONNX model"
	Program    Kind = "a program"
	Page       Kind = "a web page"
	Drawing    Kind = "an SVG drawing"
)

const (
	otherYAML Kind = "YAML that is no spec"
	unknown   Kind = "something else"
)

// extensions say what a file was meant to be when its content does not, as when it is damaged.
var extensions = map[Kind][]string{
	Spec:    {".yaml", ".yml"},
	Weights: {".safetensors", ".st"},
	Model:   {".onnx"},
	Program: {".exe"},
	Page:    {".html", ".htm"},
	Drawing: {".svg"},
}

// headSize holds the largest spec.
const headSize = 2 << 20

func (f File) checkKind() error {
	head, err := readHead(f.Path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(head) == 0 {
		return nil
	}
	if err != nil {
		return err
	}
	found := kindOf(head)
	if found == f.Kind || found == unknown && slices.Contains(extensions[f.Kind], strings.ToLower(filepath.Ext(f.Path))) {
		return nil
	}
	return fmt.Errorf("%s: it holds %s, which kiln will not replace with %s; give the output another name, or remove the file", f.Path, found, f.Kind)
}

func readHead(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, headSize))
}

var (
	// ELF, Mach-O of 64 and of 32 bits, universal Mach-O, PE and WebAssembly.
	programStarts = []string{"\x7fELF", "\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe", "\xca\xfe\xba\xbe", "MZ\x90", "\x00asm"}
	modelStart    = regexp.MustCompile(`^\x08[\x01-\x1f][\x12\x1a\x22\x28\x32\x3a\x42]`) // ir_version, and a later field
	pageStart     = regexp.MustCompile(`(?i)^\s*<(!doctype html|html)`)
	drawingStart  = regexp.MustCompile(`(?i)^\s*(<[?!][^>]*>\s*)*<svg`)
)

func kindOf(head []byte) Kind {
	// A safetensors file starts with its header's length, in 8 bytes, and then the header.
	isSafetensors := len(head) > 8 && string(head[4:9]) == "\x00\x00\x00\x00{"
	switch {
	case isSafetensors && bytes.Contains(head, []byte(`"kiln.checkpoint":`)):
		return Checkpoint
	case isSafetensors:
		return Weights
	case slices.ContainsFunc(programStarts, func(start string) bool { return bytes.HasPrefix(head, []byte(start)) }):
		return Program
	case modelStart.Match(head):
		return Model
	case pageStart.Match(head):
		return Page
	case drawingStart.Match(head):
		return Drawing
	}
	return kindOfText(head)
}

func kindOfText(text []byte) Kind {
	var keys map[string]yaml.Node
	if yaml.Unmarshal(text, &keys) != nil || len(keys) == 0 {
		return unknown
	}
	if _, ok := keys["layers"]; ok {
		return Spec
	}
	return otherYAML
}
