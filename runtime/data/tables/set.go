package tables

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"kiln/runtime/data"
	"kiln/runtime/data/internal/spool"
)

// Open returns a table as a set. Rows that have no target are left out, with a note.
func (f *File) Open(e *data.Encoding, o data.Options) (*data.Set, error) {
	set := data.NewSet(f.Path, data.Tables, e)
	l := newLoader(set, e, o)
	if e.Table != nil {
		own := *e.Table
		own.Columns = slices.Clone(own.Columns)
		l.table, set.Encoding.Table = &own, &own
	}
	err := l.plan(f, e)
	switch {
	case err == nil && e.Table != nil:
		usual := *e.Table
		if o.Decimal != "" {
			usual.Decimal, usual.Separator = o.Decimal, ""
		}
		err = f.scan(expectationAfter(&usual), l.loadFitted)
	case err == nil:
		err = f.scan(expectationOf(o), l.loadFresh)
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
	targets []float64
}

func newLoader(set *data.Set, e *data.Encoding, o data.Options) *loader {
	how := method{scale: o.Scales(), keep: e.Trained(), first: e.Version == data.FirstVersion}
	l := &loader{set: set, options: o, samples: &samples{file: set.Path, method: how}}
	set.Samples = l.samples
	if l.classes = o.WantsClasses(len(o.Targets) <= 1); e.KnowsTargets() {
		l.classes = e.Targets == nil
	}
	return l
}

// plan decides what the spec and earlier training leave open.
func (l *loader) plan(f *File, e *data.Encoding) (err error) {
	var survey *Survey
	unnamed := l.classes && e.Classes == nil
	if unnamed || e.Table == nil && len(l.options.Columns) == 0 {
		if survey, err = f.Describe(l.options); err != nil {
			return err
		}
	}
	if unnamed {
		l.set.Encoding.Classes = classesFor(survey.Targets[0].Values(), l.options.ClassCount())
	}
	if e.Table != nil {
		return nil
	}
	l.table = new(data.Table)
	for _, c := range l.options.Columns {
		if c.Kind == data.Category && e.Trained() {
			return fmt.Errorf("%s: the weights were trained on %s, so they know no categories for column %q", l.file, e.Kind, c.Name)
		}
		if (c.IsText() || c.Ramps > 0) && e.Trained() {
			return fmt.Errorf("%s: the weights were trained on %s, so they cannot read column %q as %s", l.file, e.Kind, c.Name, c.KindInSpec())
		}
		if c.Kind != data.Ignored {
			l.table.Columns = append(l.table.Columns, c)
		}
	}
	if len(l.options.Columns) == 0 {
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
	columns, err := s.find(append(t.InputNames(), t.Targets...))
	if err != nil {
		return err
	}
	for i := range t.Columns {
		t.Columns[i].Name = s.names[columns[i]]
	}
	t.Names, t.Header = s.names[:s.used], s.header != nil
	if l.set.Encoding.Kind == data.Tables {
		l.set.Encoding.Table = t
	}
	err = l.load(s, columns)
	t.Decimal, t.Separator = s.notation.decimal, string(s.layout.separator)
	if e := l.set.Encoding; err == nil && e.Kind != data.Tables {
		if l.levels, err = e.ArrayLevels(false, data.Limits{}, l.ranges()); err != nil {
			return fmt.Errorf("%s: %w", l.file, err)
		}
	}
	return err
}

func (l *loader) loadFitted(s *scanner) error {
	columns, err := s.locate(l.table, append(l.table.InputNames(), l.table.Targets...))
	if err != nil {
		return err
	}
	if err := l.load(s, columns); err != nil {
		return err
	}
	for _, finding := range l.drift(l.matchCategories()).findings() {
		l.set.Notes = append(l.set.Notes, l.file+": "+finding)
	}
	return nil
}

// load reads the given columns: the inputs, then the targets.
func (l *loader) load(s *scanner, columns []int) error {
	inputs, targets := columns[:len(l.table.Columns)], columns[len(l.table.Columns):]
	if l.classes && len(targets) > 1 {
		return fmt.Errorf("%s: a class comes from one target column, not %d", l.file, len(targets))
	}
	numbers := numbersAmong(l.table, inputs)
	if !l.classes {
		numbers = append(numbers, targets...)
	}
	s.readNumbersIn(numbers)
	l.notation, l.texts = s.notation, make([]data.Interner, len(inputs))
	record := make([]float64, len(inputs))
	var w spool.Writer
	defer w.Discard()
	group, err := l.grouper(s)
	if err != nil {
		return err
	}
	var untargeted []int
	err = s.eachSample(func(row []string) error {
		if found, err := l.addTargets(s, row, targets); err != nil || !found {
			untargeted = append(untargeted, s.line)
			return err
		}
		if err := l.readInputs(record, s, row, inputs); err != nil {
			return err
		}
		group(row)
		l.lines = append(l.lines, int32(s.line))
		_, err := w.Write(spool.BytesOf(record))
		return err
	})
	if err != nil {
		return err
	}
	if err := l.noteUntargeted(untargeted); err != nil {
		return err
	}
	if l.Spool, err = w.Finish(); err != nil {
		return err
	}
	l.Records = spool.Records{Bytes: l.Spool.Bytes, Size: 8 * len(inputs)}
	l.matchCategories()
	return l.finish()
}

// readInputs keeps a category or a text as its index in the column's texts.
func (l *loader) readInputs(record []float64, s *scanner, row []string, inputs []int) (err error) {
	for i, column := range inputs {
		switch c := &l.table.Columns[i]; c.Kind {
		case data.Category, data.Text:
			var text string
			text, err = s.text(row, column)
			record[i] = float64(l.texts[i].ID(text))
		case data.Date:
			record[i], err = s.date(row, column, c)
		default:
			record[i], err = s.input(row, column, c.Seen)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) noteUntargeted(lines []int) error {
	if len(l.lines) == 0 {
		return fmt.Errorf("%s: no row has a value in column %s", l.file, data.List(l.table.Targets))
	}
	if len(lines) > 0 {
		l.set.Notes = append(l.set.Notes, fmt.Sprintf("%s:%d: left out rows that have no target: %d in all", l.file, lines[0], len(lines)))
	}
	return nil
}

// addTargets reports whether the row has its targets.
func (l *loader) addTargets(s *scanner, row []string, targets []int) (bool, error) {
	if l.classes {
		text, err := s.text(row, targets[0])
		if err != nil || data.IsMissing(text) && !slices.Contains(l.set.Encoding.Classes, text) {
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
		values = append(values, value)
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
		err = set.NameLabels(l.labelNames(), l.options)
	}
	rounded := make([]float32, len(l.targets)) // as checkpoints of every format sum them
	for i, target := range l.targets {
		rounded[i] = float32(target)
	}
	set.Fingerprint = spool.Fingerprint(l.Spool.Bytes, []byte(texts.String()), spool.BytesOf(set.Labels), spool.BytesOf(rounded))
	if !l.classes {
		err = set.SetTargets(func(i int) float64 { return l.targets[i] }, l.table.Targets, l.options)
	}
	if err != nil {
		return fmt.Errorf("%s: column %s: %w", l.file, data.List(l.table.Targets), err)
	}
	return nil
}

// labelNames returns the distinct labels, and makes Labels indices of them.
func (l *loader) labelNames() []string {
	classes := data.NewNameIndex(l.set.Encoding.Classes)
	_, mixed := areTruths(l.labels.Texts)
	if e := l.set.Encoding; mixed && len(e.Classes) == 2 {
		place, _ := placeOfTruth("1", e.Classes)
		e.Numbered = e.Numbered || place == 1
	}
	var names data.Interner
	ids := make([]int32, len(l.labels.Texts))
	for i, text := range l.labels.Texts {
		name := spelling(text)
		// Digits alone may be places in some other list of the classes.
		if place, found := placeOfTruth(text, l.set.Encoding.Classes); found && (mixed || !isNumber(text)) {
			name = l.set.Encoding.Classes[place]
		}
		for _, form := range []string{text, spelling(text), l.notation.plainForm(text)} {
			if _, found := classes.Find(form); found {
				name = form
				break
			}
		}
		ids[i] = names.ID(name)
	}
	for i, label := range l.set.Labels {
		l.set.Labels[i] = ids[label]
	}
	return names.Texts
}
