package tables

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"kiln/runtime/data"
	"kiln/runtime/data/internal/spool"
)

// Open returns a table as a set. Rows that have no target are left out, with a note.
func Open(path string, e *data.Encoding, o data.Options) (*data.Set, error) {
	set := data.NewSet(path, data.Tables, e)
	l := &loader{set: set, options: o, samples: &samples{file: path, scale: o.Scales()}}
	set.Samples = l.samples
	var err error
	if e.Table != nil {
		l.table, l.classes = e.Table, e.Targets == nil
		err = scan(path, expectationAfter(e.Table), l.loadFitted)
	} else if err = l.plan(e); err == nil {
		err = scan(path, expectationOf(o), l.loadFresh)
	}
	if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return set, nil
}

// loader reads a table into a set.
type loader struct {
	*samples
	set     *data.Set
	options data.Options
	classes bool // the target is a class

	labels  data.Interner
	targets []float32
}

// plan decides what the spec leaves open.
func (l *loader) plan(e *data.Encoding) error {
	o := l.options
	l.table = new(data.Table)
	for _, c := range o.Columns {
		if c.Kind != data.Ignored {
			l.table.Columns = append(l.table.Columns, data.Column{Name: c.Name, Kind: c.Kind, Slots: c.Slots})
		}
	}
	l.classes = o.WantsClasses(len(o.Targets) <= 1)
	if e.Trained() {
		l.classes = e.Targets == nil
	}
	if len(o.Columns) == 0 {
		survey, err := Describe(l.file, o)
		if err != nil {
			return err
		}
		if err := l.inferColumns(survey, e); err != nil {
			return err
		}
	}
	if width := data.Width(l.table.Columns); width != e.Size() {
		return fmt.Errorf("%s: the columns fill %d inputs, but the network takes %d; `kiln init` writes a spec that fits", l.file, width, e.Size())
	}
	for i := range l.table.Columns {
		l.table.Columns[i].Factor = 1
	}
	return nil
}

// inferColumns takes a table of numbers as it is if that fits the network.
func (l *loader) inferColumns(survey *Survey, e *data.Encoding) error {
	plain := len(survey.Inputs) == e.Size() && !slices.ContainsFunc(survey.Inputs, func(p *Profile) bool { return !p.IsNumeric() })
	if plain || e.Trained() {
		for _, p := range survey.Inputs {
			l.table.Columns = append(l.table.Columns, data.Column{Name: p.Name, Kind: data.Number})
		}
		return nil
	}
	choices, err := survey.Choose()
	for _, c := range choices {
		if c.Kind == data.Ignored {
			l.set.Notes = append(l.set.Notes, fmt.Sprintf("%s: column %q is set aside: %s", l.file, c.Name, c.Why))
		} else {
			l.table.Columns = append(l.table.Columns, c.Column)
		}
	}
	return err
}

func (l *loader) loadFresh(s *scanner) error {
	t := l.table
	targets, err := s.targets(l.options.Targets)
	if err != nil {
		return err
	}
	for _, column := range targets {
		t.Targets = append(t.Targets, s.names[column])
	}
	columns, err := s.find(append(inputNames(t), t.Targets...))
	if err != nil {
		return err
	}
	for i := range t.Columns {
		t.Columns[i].Name = s.names[columns[i]]
	}
	t.Names, t.Header, t.Decimal = s.names[:s.used], s.header != nil, s.decimal
	if l.set.Encoding.Kind == data.Tables {
		l.set.Encoding.Table = t
	}
	return l.load(s, columns)
}

func (l *loader) loadFitted(s *scanner) error {
	columns, err := s.locate(l.table, append(inputNames(l.table), l.table.Targets...))
	if err != nil {
		return err
	}
	return l.load(s, columns)
}

// load reads the given columns: the inputs, then the targets.
func (l *loader) load(s *scanner, columns []int) error {
	inputs, targets := columns[:len(l.table.Columns)], columns[len(l.table.Columns):]
	if l.classes && len(targets) > 1 {
		return fmt.Errorf("%s: a class comes from one target column, not %d", l.file, len(targets))
	}
	l.notation, l.texts = s.notation, make([]data.Interner, len(inputs))
	record := make([]float64, len(inputs))
	var w spool.Writer
	defer w.Discard()
	var untargeted []int
	err := s.each(func(row []string) error {
		if found, err := l.addTargets(s, row, targets); err != nil || !found {
			untargeted = append(untargeted, s.line)
			return err
		}
		if err := l.readInputs(record, s, row, inputs); err != nil {
			return err
		}
		l.lines = append(l.lines, int32(s.line))
		_, err := w.Write(spool.BytesOf(record))
		return err
	})
	if err != nil {
		return err
	}
	if len(l.lines) == 0 {
		return fmt.Errorf("%s: no row has a value in column %s", l.file, data.List(l.table.Targets))
	}
	if len(untargeted) > 0 {
		l.set.Notes = append(l.set.Notes, fmt.Sprintf("%s:%d: left out rows that have no target: %d in all", l.file, untargeted[0], len(untargeted)))
	}
	if l.Spool, err = w.Finish(); err != nil {
		return err
	}
	l.Records = spool.Records{Bytes: l.Spool.Bytes, Size: 8 * len(inputs)}
	l.matchCategories()
	return l.finish()
}

// readInputs keeps a category as its index in the column's texts.
func (l *loader) readInputs(record []float64, s *scanner, row []string, inputs []int) (err error) {
	for i, column := range inputs {
		if l.table.Columns[i].Kind == data.Category {
			var text string
			text, err = s.text(row, column)
			record[i] = float64(l.texts[i].ID(text))
		} else {
			record[i], err = s.number(row, column)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addTargets reports whether the row has its targets.
func (l *loader) addTargets(s *scanner, row []string, targets []int) (bool, error) {
	if l.classes {
		text, err := s.text(row, targets[0])
		if err != nil || isMissing(text) && !slices.Contains(l.set.Encoding.Classes, text) {
			return false, err
		}
		l.set.Labels = append(l.set.Labels, l.labels.ID(text))
		return true, nil
	}
	values := l.targets
	for _, column := range targets {
		value, err := s.number(row, column)
		if err != nil || math.IsNaN(value) {
			return false, err
		}
		values = append(values, float32(value))
	}
	l.targets = values
	return true, nil
}

func (l *loader) finish() (err error) {
	set := l.set
	set.Len = len(l.lines)
	var texts strings.Builder
	for _, column := range l.texts {
		texts.WriteString(strings.Join(column.Texts, "\n"))
	}
	if l.classes {
		err = set.NameLabels(l.classNames(), l.options)
	} else {
		err = set.SetTargets(l.targets, l.table.Targets, l.options)
	}
	if err != nil {
		return fmt.Errorf("%s: column %s: %w", l.file, data.List(l.table.Targets), err)
	}
	set.Fingerprint = spool.Fingerprint(l.Spool.Bytes, []byte(texts.String()), spool.BytesOf(set.Labels), spool.BytesOf(set.Targets))
	return nil
}

// classNames returns the distinct classes, and makes Labels indices of them.
func (l *loader) classNames() []string {
	spellings, counts := make([]string, len(l.labels.Texts)), map[string]int{}
	for i, text := range l.labels.Texts {
		if spellings[i] = text; !slices.Contains(l.set.Encoding.Classes, text) {
			spellings[i] = l.notation.spelling(text)
		}
	}
	for _, label := range l.set.Labels {
		counts[spellings[label]]++
	}
	if l.set.Encoding.Classes == nil {
		_, merged := mergeSpellings(counts)
		for i, text := range spellings {
			spellings[i] = merged[text]
		}
	}
	var names data.Interner
	for i, label := range l.set.Labels {
		l.set.Labels[i] = names.ID(spellings[label])
	}
	return names.Texts
}

// samples holds a float64 for each cell that the network reads, and encodes a
// row when it is asked for: categories would take far more room encoded.
type samples struct {
	*spool.Spool
	spool.Records
	file     string
	lines    []int32
	table    *data.Table
	scale    bool
	notation notation
	texts    []data.Interner // of each column of categories
	slots    [][]float64     // for each of those texts, what Column.Encode takes
}

func (s *samples) Name(i int) string { return fmt.Sprintf("%s:%d", s.file, s.lines[i]) }

func (s *samples) Sample(i int, dst []float32) {
	record := s.At(i)
	for k := range s.table.Columns {
		value := cellOf(record, k)
		if slots := s.slots[k]; slots != nil {
			value = slots[int(value)]
		}
		dst = s.table.Columns[k].Encode(dst, value)
	}
}

func cellOf(record []byte, k int) float64 {
	return math.Float64frombits(binary.NativeEndian.Uint64(record[8*k:]))
}

// Fit learns each column's scale or categories from the given rows.
func (s *samples) Fit(rows []int32) {
	moments, counts := make([]data.Moments, len(s.texts)), make([][]int, len(s.texts))
	for k := range counts {
		counts[k] = make([]int, len(s.texts[k].Texts))
	}
	// In the file's order, so that the sums do not depend on that of rows.
	for _, row := range slices.Sorted(slices.Values(rows)) {
		record := s.At(int(row))
		for k := range s.table.Columns {
			if value := cellOf(record, k); len(counts[k]) > 0 {
				counts[k][int(value)]++
			} else if !math.IsNaN(value) {
				moments[k].Add(value)
			}
		}
	}
	for k := range s.table.Columns {
		c := &s.table.Columns[k]
		if c.Mean = moments[k].Mean; s.scale {
			c.Offset, c.Factor = c.Mean, 1/moments[k].Spread()
		}
		byKey := map[string]int{}
		for id, count := range counts[k] {
			if count > 0 {
				byKey[s.notation.category(s.texts[k].Texts[id])] += count
			}
		}
		c.Values = commonestFirst(byKey)[:min(len(byKey), c.Slots)]
	}
	s.matchCategories()
}

func (s *samples) matchCategories() {
	encoder := newEncoder(s.table)
	s.slots = make([][]float64, len(s.texts))
	for k, column := range s.texts {
		for _, text := range column.Texts {
			s.slots[k] = append(s.slots[k], encoder.slot(k, s.notation, text))
		}
	}
}
