package app

import (
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"kiln/runtime/data"
	"kiln/runtime/model"
)

// csvPrinter writes a header, and then for each sample its source or the kept cells, the answer and any error.
type csvPrinter struct {
	out     *csv.Writer
	answers answerColumns
	keep    data.Keep
	kept    []string // the names that the first file gave; nil until the header is written
	row     []string
	waiting []string // the errors of files that failed before the header was known
}

func newCSVPrinter(w io.Writer, m *model.Model, top int, keep data.Keep) *csvPrinter {
	return &csvPrinter{out: csv.NewWriter(w), answers: answerColumnsOf(m, top), keep: keep}
}

func (p *csvPrinter) print(r model.Reply) error {
	if isFileError(r) && p.keep.Any() { // it has no cells, so only the error can name it
		p.waiting = append(p.waiting, r.Name+": "+causeOf(r))
		return p.writeWaiting()
	}
	kept := r.Kept
	if kept == nil {
		kept = &data.Cells{Names: []string{"source"}, Cells: []string{r.Name}}
	}
	if p.kept == nil {
		if err := p.writeHeader(kept.Names); err != nil {
			return err
		}
	}
	p.startRow(kept)
	if r.Err != nil {
		p.row = append(append(p.row, make([]string, len(p.answers.names))...), causeOf(r))
	} else {
		p.row = append(p.answers.appendCells(p.row, r), "")
	}
	return p.write(p.row)
}

// writeHeader renames an answer's column, and not the user's, if both have one name.
func (p *csvPrinter) writeHeader(kept []string) error {
	p.kept = kept
	header, taken := slices.Clone(kept), map[string]bool{}
	for _, name := range kept {
		taken[strings.ToLower(name)] = true
	}
	for _, name := range append(slices.Clone(p.answers.names), "error") {
		for taken[strings.ToLower(name)] {
			name = "model_" + name
		}
		header = append(header, name)
	}
	if err := p.write(header); err != nil {
		return err
	}
	return p.writeWaiting()
}

func (p *csvPrinter) writeWaiting() error {
	for ; p.kept != nil && len(p.waiting) > 0; p.waiting = p.waiting[1:] {
		if err := p.write(append(make([]string, len(p.kept)+len(p.answers.names)), p.waiting[0])); err != nil {
			return err
		}
	}
	return nil
}

// startRow puts the kept cells in the header's order, which a later file need not have.
func (p *csvPrinter) startRow(kept *data.Cells) {
	if p.row = append(p.row[:0], kept.Cells...); !p.keep.All || slices.Equal(kept.Names, p.kept) {
		return
	}
	p.row = append(p.row[:0], make([]string, len(p.kept))...)
	for i, name := range kept.Names {
		if column := slices.Index(p.kept, name); column >= 0 {
			p.row[column] = kept.Cells[i]
		}
	}
}

// checkColumns fails a row that has a cell with no place under the header.
func (p *csvPrinter) checkColumns(r model.Reply) error {
	if !p.keep.All || p.kept == nil || r.Kept == nil || slices.Equal(r.Kept.Names, p.kept) {
		return nil
	}
	for _, name := range r.Kept.Names {
		if !slices.Contains(p.kept, name) {
			return fmt.Errorf("%s: the first table has no column %q, so neither has the header; choose the columns with --keep", r.Name, name)
		}
	}
	return nil
}

func (p *csvPrinter) write(row []string) error {
	for i, cell := range row {
		row[i] = inert(cell)
	}
	return p.out.Write(row)
}

// finish writes a header even for no rows, if it can tell the columns.
func (p *csvPrinter) finish() (err error) {
	switch {
	case p.kept != nil, p.keep.All && p.waiting == nil:
	case p.keep.All:
		err = p.writeHeader([]string{})
	case p.keep.Columns != nil:
		err = p.writeHeader(p.keep.Columns)
	default:
		err = p.writeHeader([]string{"source"})
	}
	if p.out.Flush(); err != nil {
		return err
	}
	return p.out.Error()
}

var signedNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[-+](\p{Sc}?[\d.,]+([eE][-+]?\d+)? ?[%\p{Sc}]?)?$`)
})

// inert puts an apostrophe before text that a spreadsheet would run as a formula.
func inert(cell string) string {
	start := strings.TrimLeft(cell, " \t\r\n")
	for _, sign := range []string{"=", "+", "-", "@", "＝", "＋", "－", "＠"} {
		if strings.HasPrefix(start, sign) && !signedNumber().MatchString(cell) {
			return "'" + cell
		}
	}
	return cell
}

// answerColumns is the columns of a model's answers.
type answerColumns struct {
	names     []string
	task      model.Task
	top       int
	unusual   bool
	truncated bool
	listed    bool // the values vary in number, so they share a cell
}

func answerColumnsOf(m *model.Model, top int) answerColumns {
	about, e := m.Describe(), m.Encoding()
	a := answerColumns{task: about.Task, top: min(max(top, 1), len(about.Classes)), unusual: e.Table != nil || e.TakesSounds(), truncated: e.Text != nil}
	each := func(prefix string, names []string) {
		for _, name := range names {
			a.names = append(a.names, prefix+name)
		}
	}
	switch {
	case about.Task == model.Classify:
		each("", []string{"prediction", "probability"})
		for rank := 2; rank <= a.top; rank++ {
			a.names = append(a.names, fmt.Sprint("prediction_", rank), fmt.Sprint("probability_", rank))
		}
	case about.Task == model.Tag:
		each("probability_", about.Classes)
	case about.Task == model.Segment:
		each("share_", about.Classes)
	case about.Outputs[model.MainOutput(about.Outputs)].Ragged():
		a.names, a.listed = []string{"prediction"}, true
	case m.OutputSize() == 1:
		a.names = []string{"prediction"}
	default:
		each("prediction_", valueNames(e, m.OutputSize()))
	}
	for i, port := range about.Outputs {
		if i != model.MainOutput(about.Outputs) {
			a.names = append(a.names, port.Name)
		}
	}
	if a.unusual {
		a.names = append(a.names, "unusual")
	}
	if a.truncated {
		a.names = append(a.names, "truncated")
	}
	return a
}

func valueNames(e *data.Encoding, count int) []string {
	names := make([]string, count)
	for i := range names {
		if names[i] = strconv.Itoa(i + 1); i < len(e.Targets) && e.Targets[i].Name != "" {
			names[i] = e.Targets[i].Name
		}
	}
	return names
}

func (a answerColumns) appendCells(row []string, r model.Reply) []string {
	const digits = 7 // of a float32
	number := func(value float32) string { return strconv.FormatFloat(float64(value), 'g', -1, 32) }
	switch a.task {
	case model.Classify:
		row = append(row, r.Label, number(r.Probability))
		if a.top > 1 {
			for _, score := range r.Top(a.top)[1:] {
				row = append(row, score.Label, number(score.Probability))
			}
		}
	case model.Tag:
		for _, probability := range r.Scores {
			row = append(row, number(probability))
		}
	case model.Segment:
		for _, share := range r.Shares {
			row = append(row, number(share))
		}
	default:
		start := len(row)
		for i := range r.Values {
			row = append(row, r.FormatValue(i, digits))
		}
		if a.listed {
			row = append(row[:start], "["+strings.Join(row[start:], ",")+"]")
		}
	}
	for port, values := range r.OtherOutputs() {
		row = append(row, string(port.AppendJSON(nil, values, port.SampleShape())))
	}
	if a.unusual {
		row = append(row, strings.Join(r.Unusual, ", "))
	}
	if a.truncated {
		row = append(row, strconv.FormatBool(r.Truncated))
	}
	return row
}
