// Package suggest looks at data and writes a spec that suits it.
package suggest

import (
	"fmt"
	"path/filepath"
	"strings"

	"kiln/runtime/data"
	"kiln/runtime/data/source"
	"kiln/runtime/data/tables"
	"kiln/spec"
)

// Request is the data, and what the user has said about it.
type Request struct {
	Path    string
	Targets []string      // tables: names, or positions from 1
	Task    data.Task     // empty to decide from the targets
	Header  *bool         // tables: nil to decide from the file
	Decimal string        // tables: empty to decide from the file
	Labels  tables.Labels // tables: empty to refuse labels that are in doubt
	Columns []data.Column // tables: inputs whose kind is not to be decided from the file
	Files   string        // tables: the column that names pictures or sounds; empty to decide from the file
	From    string        // the folder of an imported network to fine-tune, or empty

	TunesBody bool // its layers learn too, and not just a new head

	table *tables.File // at Path, while it is studied
	texts []string     // not nil if the table is for a tokenizer
}

// Suggestion is a spec, with what its reader should know.
type Suggestion struct {
	Name    string
	Spec    []byte
	Summary string   // of the data
	Notes   []string // on choices that may be wrong
	Weights string   // to start training from, or empty
}

// Spec writes a commented spec for the data.
func Spec(r Request) (*Suggestion, error) {
	name := nameOf(r.Path)
	r.Path = source.Resolve(r.Path)
	kind, err := source.KindOf(r.Path)
	if err != nil {
		return nil, err
	}
	if kind != data.Tables && (r.Targets != nil || r.Header != nil || r.Decimal != "" || r.Labels != "" || r.Columns != nil || r.Files != "") {
		return nil, fmt.Errorf("%s: --target, --header, --decimal, --labels and the flags that name columns are for tables, but this holds %s", r.Path, kind)
	}
	var base *spec.Network
	if r.From != "" {
		if base, err = spec.Load(filepath.Join(r.From, importedSpec)); err != nil {
			return nil, err
		}
	}
	text, err := importedText(r.From, base)
	if err != nil {
		return nil, err
	}
	p, err := study(r, kind, base, text)
	if err != nil {
		return nil, err
	}
	if p.outputs() < 2 && p.loss == spec.CrossEntropy {
		return nil, fmt.Errorf("%s: there is one class only (%s), so nothing to tell apart", r.Path, data.List(p.classes))
	}
	s := &Suggestion{Name: name, Summary: p.summary + "; " + p.goal(), Notes: p.notes}
	var design design
	if base == nil {
		design = designFor(p)
	} else if s.Weights = filepath.Join(r.From, importedWeights); text != nil {
		design = textTuning(base, text, p, r.TunesBody)
	} else if design, err = fineTuning(base, p, r.TunesBody); err != nil {
		return nil, fmt.Errorf("%s: %w", r.From, err)
	}
	s.Spec, err = write(s, p, design)
	if err != nil {
		return nil, fmt.Errorf("%s: no spec can be written for this data: %w", r.Path, err)
	}
	return s, nil
}

func study(r Request, kind data.Kind, base *spec.Network, text *data.TextInput) (*problem, error) {
	r.table = &tables.File{Path: r.Path}
	defer r.table.Close()
	switch {
	case text != nil && kind != data.Tables:
		return nil, fmt.Errorf("%s: the imported network reads text, so give a table with a column of that", r.Path)
	case text != nil:
		return studyTexts(r, text)
	case kind == data.Tables:
		return studyTableOrList(r, base)
	case kind == data.Arrays:
		return studyArrays(r, base)
	}
	return studyFolders(r, kind, base)
}

// problem is what the data shows.
type problem struct {
	summary        string
	samples        int
	input          spec.Input
	columns        []data.Column // of a table, that the input is made from
	holdOut        string        // the end at which a table's latest rows are, if they are in order of time
	orderBy        string        // the column that gives that order, if the file does not
	groupBy        string        // the column whose rows of one value are not independent
	amounts        bool          // the quantities are skewed, and never negative
	loss           spec.Loss
	classes        []string // if the loss is cross entropy
	values         int      // otherwise, how many are predicted
	mirrors        bool     // a picture's mirror image is as likely as itself
	isSound        bool     // the input is a spectrogram
	atEachPosition bool     // of a ragged input, there is a target
	causal         bool     // later inputs give those targets away
	unpadded       bool     // the file has no lengths, since its sequences are all whole
	data           []line   // of the spec's data section
	notes          []string
}

func (p *problem) outputs() int { return max(len(p.classes), p.values) }

func (p *problem) goal() string {
	switch p.loss {
	case spec.CrossEntropy:
		return count(len(p.classes), "class", "classes")
	case spec.BinaryCrossEntropy:
		return count(p.values, "label", "labels") + ", each true or false"
	}
	return count(p.values, "quantity", "quantities") + " to predict"
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// nameOf names a network after its data, in letters that are safe in a file's name.
func nameOf(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	stem := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	words := strings.FieldsFunc(strings.ToLower(stem), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	if last := len(words) - 1; last > 0 && words[last] == "train" {
		words = words[:last]
	}
	if len(words) == 0 {
		return "model"
	}
	return strings.Join(words, "_")
}
