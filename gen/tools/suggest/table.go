package suggest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"al.essio.dev/pkg/shellescape"

	"kiln/runtime/data"
	"kiln/runtime/data/tables"
	"kiln/spec"
)

var (
	targetName = regexp.MustCompile(`^(?i:target|label|class|outcome)$`)
	className  = regexp.MustCompile(`(?i)label|class|category`)
)

// problemOf takes in a table's targets, and how the file is read.
func problemOf(survey *tables.Survey, r Request) (*problem, error) {
	p := &problem{summary: count(survey.Rows, "row", "rows"), samples: survey.Rows}
	if r.Targets == nil {
		p.notes = append(p.notes, fmt.Sprintf("predicting column %q; --target chooses another", survey.Targets[0].Name))
	}
	if err := p.takeTargets(survey.Targets, r); err != nil {
		return nil, err
	}
	if r.Header != nil || !survey.Header {
		p.data = append(p.data, line{code: fmt.Sprintf("header: %t", survey.Header)})
	}
	if r.Decimal != "" {
		p.data = append(p.data, line{code: fmt.Sprintf("decimal: %q", r.Decimal)})
	}
	return p, nil
}

func studyTable(r Request, base *spec.Network) (*problem, error) {
	survey, err := surveyTable(r)
	if err != nil {
		return nil, err
	}
	p, err := problemOf(survey, r)
	if err != nil {
		return nil, err
	}
	for _, c := range r.Columns {
		if err := survey.Declare(c.Name, c.Kind); err != nil {
			return nil, fmt.Errorf("%s: %w", r.Path, err)
		}
	}
	choices, err := chooseColumns(survey, base)
	if err != nil {
		return nil, err
	}
	p.takeColumns(choices, survey, base != nil)
	switch width := p.input.Shape[0]; {
	case width == 0:
		return nil, fmt.Errorf("%s: no column can be an input: %s", r.Path, data.List(p.notes))
	case base != nil && width != base.Input().Shape.Size():
		return nil, fmt.Errorf("%s: the columns fill %d inputs, but the imported network takes %v", r.Path, width, base.Input().Shape)
	}
	leaks, err := p.studyRows(r, survey)
	if err != nil {
		return nil, err
	}
	scale := line{"scale: true", "numbers are centred and scaled over the training rows"}
	if base != nil {
		scale = line{"scale: false", "the imported network does its own scaling"}
	}
	if base != nil && p.loss == spec.MSE {
		p.data = append(p.data, line{"scale_target: true", "the new head learns the target centred and scaled"})
	}
	if base == nil && p.amounts {
		p.data = append(p.data, line{"scale_target: true", "the target is learned scaled, though not centred"})
	}
	p.data = append(p.data, scale, line{code: "columns:"})
	read := p.columns
	for _, c := range choices {
		if c.Kind == data.Ignored {
			c.Why = "set aside: " + c.Why
		} else {
			c.Column, read = read[0], read[1:]
		}
		if how, found := leaks[c.Name]; found {
			c.Why += "; it gives the target away"
			p.notes = append(p.notes, fmt.Sprintf("column %q gives the target away: %s; unless new rows will have it, add --ignore %s", c.Name, how, shellescape.Quote(c.Name)))
		}
		p.data = append(p.data, line{fmt.Sprintf("  %s: %s", spec.Quote(c.Name), c.KindInSpec()), c.Why})
	}
	return p, nil
}

func chooseColumns(survey *tables.Survey, base *spec.Network) ([]tables.Choice, error) {
	if base != nil {
		choices, err := survey.Choose()
		if err != nil {
			return nil, err
		}
		return asImported(choices, survey, base.Input().Shape.Size()), nil
	}
	choices, err := survey.Extend()
	addRamps(choices, survey)
	return choices, err
}

// takeColumns makes the input of the columns that are read, and notes the choices that may be wrong.
func (p *problem) takeColumns(choices []tables.Choice, survey *tables.Survey, imported bool) {
	for i, c := range choices {
		switch input := survey.Inputs[i]; {
		case c.Kind == data.Ignored:
			p.notes = append(p.notes, fmt.Sprintf("column %q is set aside: %s", c.Name, c.Why))
			if p.groupBy == "" && input.NamesGroups() {
				p.groupBy = c.Name
			}
			continue
		case c.Kind == data.Category && input.Spellings() != nil:
			p.notes = append(p.notes, fmt.Sprintf("column %q has %s, which are kept apart", c.Name, data.List(input.Spellings())))
		case c.InDoubt():
			p.notes = append(p.notes, fmt.Sprintf("column %q is read in the order %s, which is a guess; if it is wrong, correct the spec", c.Name, cmp.Or(c.Order, "ymd")))
		case !c.IsText() && !imported && input.IsRunning():
			p.notes = append(p.notes, fmt.Sprintf("column %q counts up by one, and is used; if it only numbers the rows, add --ignore %s", c.Name, shellescape.Quote(c.Name)))
		}
		p.columns = append(p.columns, c.Column)
	}
	p.limitVocabularies()
	p.input.Shape = spec.Shape{data.Width(p.columns)}
}

// surveyTable takes for the target, unless told, a column that is named as one, or the last.
func surveyTable(r Request) (*tables.Survey, error) {
	o := data.Options{Targets: r.Targets, Header: r.Header, Decimal: r.Decimal, TextColumns: r.texts}
	survey, err := r.table.Describe(o)
	if err != nil || r.Targets != nil || targetName.MatchString(survey.Targets[0].Name) {
		return survey, err
	}
	if i := slices.IndexFunc(survey.Inputs, func(p *tables.Profile) bool { return targetName.MatchString(p.Name) }); i >= 0 {
		o.Targets = []string{survey.Inputs[i].Name}
		return r.table.Describe(o)
	}
	return survey, nil
}

// asImported keeps every column if that is what the imported network reads.
func asImported(choices []tables.Choice, survey *tables.Survey, inputs int) []tables.Choice {
	if len(survey.Inputs) == inputs {
		for i, p := range survey.Inputs {
			choices[i] = tables.Choice{Column: data.Column{Name: p.Name, Kind: data.Number}}
		}
	}
	return choices
}

func (p *problem) takeTargets(targets []*tables.Profile, r Request) error {
	first, task := targets[0], r.Task
	if first.Missing == p.samples {
		return fmt.Errorf("%s: column %q, the target, is empty", r.Path, first.Name)
	}
	if task == "" && len(targets) == 1 && first.CouldBeCodes() {
		return fmt.Errorf("%s: column %q has numbers with leading zeros, which could be amounts or codes; say which with --task regress or --task classify", r.Path, first.Name)
	}
	if task == "" {
		task = p.taskOf(targets)
	}
	var names []string
	for _, target := range targets {
		if err := cmp.Or(target.Fault(), target.Doubt()); task == data.Regress && err != nil {
			return err
		}
		names = append(names, target.Name)
	}
	list := spec.Quote(first.Name)
	if len(names) > 1 {
		list = quoteAll(names)
	}
	p.data = append(p.data, line{code: "task: " + string(task)}, line{code: "target: " + list})
	switch {
	case task == data.Regress:
		p.loss, p.values = spec.MSE, len(targets)
		return nil
	case len(targets) > 1:
		return fmt.Errorf("%s: a class comes from one target column, not %d", r.Path, len(targets))
	}
	return p.takeClasses(first, r)
}

func (p *problem) taskOf(targets []*tables.Profile) data.Task {
	first := targets[0]
	distinct, _ := first.Classes(tables.Loose) // which is never in doubt
	few := isFew(len(distinct), p.samples) || className.MatchString(first.Name)
	switch {
	case len(targets) == 1 && first.IsCodes():
	case len(targets) > 1, first.HasStrayText(), first.IsNumeric() && (first.Numbers.Fractions || !few || first.Doubt() != nil):
		return data.Regress
	case first.IsNumeric() && len(distinct) > 2:
		p.notes = append(p.notes, fmt.Sprintf("the numbers in %q are taken for classes; --task regress takes them for a quantity", first.Name))
	}
	return data.Classify
}

func (p *problem) takeClasses(target *tables.Profile, r Request) error {
	values, err := target.Classes(r.Labels)
	switch distinct := len(target.Values()); {
	case distinct > fewClasses && 2*distinct > p.samples:
		return fmt.Errorf("%s: column %q has %d values in %d rows, too many for classes; choose another with --target, or --task regress", r.Path, target.Name, distinct, p.samples)
	case err != nil:
		return fmt.Errorf("%s: %w", r.Path, err)
	}
	p.loss = spec.CrossEntropy
	for _, v := range values {
		p.classes = append(p.classes, v.Text)
	}
	if rarest := values[len(values)-1]; rarest.Count == 1 {
		p.notes = append(p.notes, fmt.Sprintf("class %.60q is in one row only; is it a slip?", rarest.Text))
	}
	data.SortClasses(p.classes)
	return nil
}

const fewClasses = 20

// isFew reports whether whole numbers with so many distinct values are likelier classes than a quantity.
func isFew(distinct, samples int) bool {
	return distinct <= 2 || distinct <= fewClasses && 3*distinct <= samples
}
