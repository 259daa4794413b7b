package tables

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"kiln/runtime/data"
	"kiln/runtime/data/internal/spool"
)

// This file reads tables for a network that has a tokenizer, and so takes one column, or two as a pair.

// usualColumns are read if no others are named: for a lone text, and for each text of a pair.
var usualColumns = [][][]string{
	{{"text"}},
	{{"query", "question", "premise", "sentence1", "text1"}, {"text", "passage", "document", "answer", "hypothesis", "sentence2", "text2"}},
}

// UsualTextColumns returns those names in a header that are read if no others are given, or nil.
func UsualTextColumns(header []string, input *data.TextInput) []string {
	if pair := oneOfEach(header, usualColumns[1]); input.Pairs && pair != nil || input.NeedsPairs() {
		return pair
	}
	return oneOfEach(header, usualColumns[0])
}

func oneOfEach(header []string, choices [][]string) (names []string) {
	for _, keys := range choices {
		found := slices.DeleteFunc(slices.Clone(header), func(name string) bool { return !slices.Contains(keys, nameKey(name)) })
		if len(found) != 1 {
			return nil
		}
		names = append(names, found[0])
	}
	return names
}

// ErrNoTarget is why a table of texts is no labelled set.
var ErrNoTarget = errors.New("name them under data in the spec, as text and target")

// TextRow is the texts of one sample, or the reason why they cannot be read.
type TextRow struct {
	data.Sample // without values
	Texts       []string
}

// ReadTexts yields each row's cells in the columns that the limits name, or else in training's, or else in the usual ones.
func ReadTexts(r io.Reader, name string, input *data.TextInput, limits data.Limits, yield func(TextRow) error) error {
	columns := limits.TextColumns
	if columns == nil {
		columns = input.Columns
	}
	want := textExpectation(columns, nil)
	if columns == nil && input.NeedsPairs() {
		want.hasHeader = new(true)
	} else if columns == nil {
		want.wanted = usualColumns[0][0]
	}
	want.keepsEmptyRows, want.mostBytes = true, limits.Bytes
	s, err := newScanner(&limited{r, limits.OrDefault().Bytes}, name, want)
	if err != nil {
		return err
	}
	defer s.close()
	places, err := s.findTexts(columns, input)
	if err != nil {
		return err
	}
	keeper, err := s.newKeeper(limits.Keep)
	if err != nil {
		return err
	}
	return s.eachOrFault(func(cells []string, fault error) error {
		row := TextRow{Sample: data.Sample{Name: s.place(), Kept: keeper.cellsOf(cells)}}
		if fault != nil {
			row.Err = fmt.Errorf("%s: %w", row.Name, fault)
		} else {
			row.Texts = s.textsAt(places)
		}
		return yield(row)
	})
}

func (s *scanner) findTexts(columns []string, input *data.TextInput) ([]int, error) {
	if columns == nil {
		columns = UsualTextColumns(s.names, input)
	}
	if len(columns) < 2 && input.NeedsPairs() {
		return nil, fmt.Errorf("%s: the model takes a pair of texts; name two of %s, each with --column (quantize: `text` under `data` in the spec)", s.file, data.List(s.names[:s.used]))
	}
	if columns == nil {
		columns = s.wanted
	}
	places, err := s.find(columns)
	if err != nil {
		return nil, fmt.Errorf("%w; name the one that holds the text with --column (quantize: `text` under `data` in the spec), or give plain lines in a .txt file", err)
	}
	return places, nil
}

// textsAt returns some cells of the current row as they were written.
func (s *scanner) textsAt(columns []int) []string {
	return cellsAt(slices.Concat(s.exact, make([]string, len(s.names))), columns)
}

func textExpectation(names []string, header *bool) expectation {
	if header == nil && slices.ContainsFunc(names, isPositionalName) {
		header = new(false)
	}
	return expectation{wanted: names, hasHeader: header, holdsTexts: true}
}

func isPositionalName(name string) bool {
	var position int
	_, err := fmt.Sscanf(name, "column%d", &position)
	return err == nil && name == positionalName(position-1)
}

func cellsAt(row []string, columns []int) []string {
	cells := make([]string, len(columns))
	for i, column := range columns {
		cells[i] = row[column]
	}
	return cells
}

// OpenTexts returns a table of texts and their targets as a set. Rows that have no target are left out, with a note.
func (f *File) OpenTexts(e *data.Encoding, o data.Options) (*data.Set, error) {
	set := data.NewSet(f.Path, data.Texts, e)
	input := *e.Text
	set.Encoding.Text = &input
	if o.TextColumns != nil {
		input.Columns = o.TextColumns
	}
	if o.Targets != nil {
		input.Targets = o.Targets
	}
	texts, err := data.NewTextSamples(set)
	if err != nil {
		return nil, err
	}
	l := &loader{set: set, options: o, samples: &samples{file: f.Path}}
	want := textExpectation(slices.Concat(input.Columns, input.Targets), o.Header)
	want.decimal = o.Decimal
	if err := f.scan(want, func(s *scanner) error { return l.loadTexts(s, texts) }); err != nil {
		return nil, err
	}
	l.Spool = &spool.Spool{Bytes: texts.Finish()}
	if l.classes && set.Encoding.Classes == nil {
		values := make([]Value, len(l.labels.Texts))
		for i, label := range l.labels.Texts {
			values[i] = Value{Text: label, Count: 1}
		}
		set.Encoding.Classes = classesFor(values, o.ClassCount())
	}
	return set, l.finish()
}

func (l *loader) loadTexts(s *scanner, texts *data.TextSamples) error {
	e := l.set.Encoding
	inputs, targets, err := s.textsAndTargets(e.Text)
	if err != nil {
		return err
	}
	e.Text.Columns, e.Text.Targets, e.Text.Pairs = cellsAt(s.names, inputs), cellsAt(s.names, targets), len(inputs) > 1
	e.Text.Singles = false
	if l.classes = l.options.WantsClasses(len(targets) == 1); l.classes {
		s.readNumbersIn(nil)
	} else {
		s.readNumbersIn(targets)
	}
	if l.classes && len(targets) > 1 {
		return fmt.Errorf("%s: a class comes from one target column, not %d", l.file, len(targets))
	}
	l.table, l.notation = &data.Table{Targets: e.Text.Targets}, s.notation
	var untargeted []int
	err = s.each(func(row []string) error {
		if found, err := l.addTargets(s, row, targets); err != nil || !found {
			untargeted = append(untargeted, s.line)
			return err
		}
		l.lines = append(l.lines, int32(s.line))
		return texts.Add(s.place(), s.textsAt(inputs))
	})
	if err != nil {
		return err
	}
	return l.noteUntargeted(untargeted)
}

// textsAndTargets takes the columns that are named. If the others leave a choice, the
// text is the usual column, and the target is the last that remains.
func (s *scanner) textsAndTargets(input *data.TextInput) (texts, targets []int, err error) {
	named, err := s.find(slices.Concat(input.Columns, input.Targets))
	if err != nil {
		return nil, nil, fmt.Errorf("%w; %w", err, ErrNoTarget)
	}
	texts, targets = named[:len(input.Columns)], named[len(input.Columns):]
	others := func() (columns []int) {
		for column := range s.used {
			if !slices.Contains(texts, column) && !slices.Contains(targets, column) {
				columns = append(columns, column)
			}
		}
		return columns
	}
	if len(texts) == 0 {
		texts, _ = s.find(UsualTextColumns(cellsAt(s.names, others()), input)) // they are the header's own names
	}
	if left := others(); len(targets) == 0 && len(left) > 0 {
		targets = left[len(left)-1:]
	}
	if left := others(); len(texts) == 0 && (len(left) == 1 && !input.NeedsPairs() || len(left) == 2 && input.Pairs) {
		texts = left
	}
	if len(texts) == 0 || len(targets) == 0 {
		return nil, nil, fmt.Errorf("%s: it is not clear which of %s hold the text and the target; %w", s.file, data.List(s.names[:s.used]), ErrNoTarget)
	}
	return texts, targets, nil
}
