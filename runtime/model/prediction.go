package model

import (
	"cmp"
	"slices"
)

// Prediction is what a network says of one sample.
type Prediction struct {
	// The likeliest class. A network that predicts values leaves these zero.
	Label       string
	Class       int
	Probability float32

	Scores []float32 // each class's probability, in the order of the classes
	Values []float32 // in the target's units; nil for a classifier

	// Unusual names a table's columns in which the row is unlike any that training
	// saw: far out of range, of a new category, or missing. Trust the answer less.
	Unusual []string

	about *Description
	ranks []float32 // orders the classes where rounding or clamping ties their Scores
}

// Score is one class and its probability.
type Score struct {
	Label       string  `json:"label"`
	Class       int     `json:"-"`
	Probability float32 `json:"probability"`
}

// Top returns the k likeliest classes, likeliest first.
func (p Prediction) Top(k int) []Score {
	scores := make([]Score, len(p.ranks))
	for class := range scores {
		scores[class] = Score{Label: p.about.Classes[class], Class: class, Probability: p.Scores[class]}
	}
	slices.SortStableFunc(scores, func(a, b Score) int { return cmp.Compare(p.ranks[b.Class], p.ranks[a.Class]) })
	return scores[:min(max(k, 0), len(scores))]
}

// Record is a prediction as the binary writes it in JSON.
type Record struct {
	Source      string   `json:"source,omitempty"`
	Label       *string  `json:"label,omitempty"`
	Probability *float32 `json:"probability,omitempty"`
	Top         []Score  `json:"top,omitempty"`
	Labels      []Score  `json:"labels,omitempty"` // every label of a multi-label network
	Value       any      `json:"value,omitempty"`  // a number, or a list if there are several
	Unusual     []string `json:"unusual,omitempty"`
	Error       string   `json:"error,omitempty"` // in place of a prediction
}

// Record returns the prediction's JSON form, with the top likeliest classes.
func (p Prediction) Record(top int) Record {
	switch len(p.Values) {
	case 0:
	case 1:
		return Record{Value: p.Values[0], Unusual: p.Unusual}
	default:
		return Record{Value: p.Values, Unusual: p.Unusual}
	}
	record := Record{Label: &p.Label, Probability: &p.Probability, Unusual: p.Unusual}
	if top > 0 {
		record.Top = p.Top(top)
	}
	if p.about.Task == Tag {
		record.Labels = p.Top(len(p.Scores))
	}
	return record
}
