package suggest

import (
	"fmt"
	"slices"

	"al.essio.dev/pkg/shellescape"

	"kiln/runtime/data"
	"kiln/runtime/data/source"
	"kiln/runtime/data/tables"
	"kiln/spec"
)

// studyFolders studies a folder of pictures or of sounds for each class.
func studyFolders(r Request, kind data.Kind, base *spec.Network) (*problem, error) {
	medium := source.MediumOf(kind)
	if r.Task == data.Regress {
		return nil, fmt.Errorf("%s: folders of %s give classes; to predict quantities, list the files in a table", r.Path, medium.Plural)
	}
	l, err := medium.List(r.Path, data.Training, nil)
	if err != nil {
		return nil, err
	}
	p := &problem{samples: len(l.Files), loss: spec.CrossEntropy, classes: slices.Clone(l.Classes), notes: l.Notes(r.Path)}
	data.SortClasses(p.classes)
	return p, p.takeFiles(kind, l.Files, func(i int) string { return l.Classes[l.Labels[i]] }, r, base)
}

func (p *problem) takeFiles(kind data.Kind, files []string, classOf func(int) string, r Request, base *spec.Network) error {
	if kind == data.Sounds {
		return p.listenTo(files, r)
	}
	return p.takePictures(files, classOf, r, base)
}

// studyTableOrList takes a table for a list of files if a column names some, unless it has much else to learn from.
func studyTableOrList(r Request, base *spec.Network) (*problem, error) {
	const mostUnused = 8
	if r.Files == "" && r.Columns != nil {
		return studyTable(r, base)
	}
	o := data.Options{Targets: r.Targets, Header: r.Header, Decimal: r.Decimal, Files: r.Files}
	listed, err := source.FindListed(r.table, o)
	switch {
	case err != nil:
		return nil, err
	case r.Files != "" && (listed == nil || !listed.Is(r.Files)):
		return nil, fmt.Errorf("%s: there is no column %q", r.Path, r.Files)
	case listed == nil:
		return studyTable(r, base)
	}
	r.Header = listed.Header
	survey, err := surveyList(r, listed)
	if err != nil {
		return nil, err
	}
	if r.Files != "" || len(survey.Inputs) <= 1+mostUnused {
		return studyList(r, listed, survey, base)
	}
	p, err := studyTable(r, base)
	if err == nil {
		p.notes = append(p.notes, fmt.Sprintf("column %q names %s; --files %s learns from those instead", listed.Column, listed.Medium.Plural, shellescape.Quote(listed.Column)))
	}
	return p, err
}

// surveyList looks further for the target if the files are in the last column.
func surveyList(r Request, listed *source.Listed) (*tables.Survey, error) {
	survey, err := surveyTable(r)
	if err != nil || r.Targets != nil || survey.Targets[0].Name != listed.Column {
		return survey, err
	}
	r.Targets = []string{survey.Inputs[len(survey.Inputs)-1].Name}
	return surveyTable(r)
}

func studyList(r Request, listed *source.Listed, survey *tables.Survey, base *spec.Network) (*problem, error) {
	p := &problem{samples: survey.Rows, data: []line{{"files: " + spec.Quote(listed.Column), "the column that names the " + listed.Medium.Plural}}}
	if err := p.takeListedTargets(r, survey); err != nil {
		return nil, err
	}
	o := data.Options{Task: data.Regress, Header: &survey.Header, Decimal: r.Decimal, Outputs: p.outputs(), Classes: p.classes, Loss: string(p.loss)}
	for _, target := range survey.Targets {
		o.Targets = append(o.Targets, target.Name)
	}
	if p.classes != nil {
		o.Task = data.Classify
	}
	set, files, err := listed.Open(data.NewEncoding(o), o)
	if err != nil {
		return nil, err
	}
	p.samples, p.notes = set.Len, append(p.notes, set.Notes...)
	var unused []string
	for _, column := range survey.Inputs {
		if column.Name != listed.Column {
			unused = append(unused, column.Name)
		}
	}
	if unused != nil {
		p.notes = append(p.notes, fmt.Sprintf("only the %s are learned from, not %s; --ignore %s learns from the table instead", listed.Medium.Plural, data.List(unused), shellescape.Quote(listed.Column)))
	}
	return p, p.takeFiles(listed.Medium.Kind, files, func(i int) string {
		if set.Labels == nil {
			return ""
		}
		return p.classes[set.Labels[i]]
	}, r, base)
}

// takeListedTargets reads several columns of 0 and 1 as labels, of which a file may have any.
func (p *problem) takeListedTargets(r Request, survey *tables.Survey) error {
	if r.Targets == nil {
		p.notes = append(p.notes, fmt.Sprintf("predicting column %q; --target chooses another", survey.Targets[0].Name))
	}
	if err := p.takeTargets(survey.Targets, r); err != nil {
		return err
	}
	isAmount := func(target *tables.Profile) bool {
		return slices.ContainsFunc(target.Values(), func(v tables.Value) bool { return !slices.Contains([]string{"0", "1", "0.0", "1.0"}, v.Text) })
	}
	if len(survey.Targets) > 1 && r.Task == "" && !slices.ContainsFunc(survey.Targets, isAmount) {
		p.loss = spec.BinaryCrossEntropy
	}
	if p.loss == spec.MSE {
		p.data = append(p.data, line{"scale_target: true", "the target is learned centred and scaled"})
	}
	if r.Header != nil || !survey.Header {
		p.data = append(p.data, line{code: fmt.Sprintf("header: %t", survey.Header)})
	}
	if r.Decimal != "" {
		p.data = append(p.data, line{code: fmt.Sprintf("decimal: %q", r.Decimal)})
	}
	return nil
}
