package model

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	"kiln/runtime/data"
)

// Prediction is what a network says of one sample.
type Prediction struct {
	// The likeliest class. A network that predicts values leaves these zero.
	Label       string
	Class       int
	Probability float32

	Scores []float32 // each class's probability, in the order of the classes
	Values []float32 // in the target's units; nil for a classifier. Value has more digits

	// A network that answers at every position has these, and Scores in its output's shape.
	Map    []int32   // each position's class; with several labels, 1 or 0 for each in turn
	Shares []float32 // of the positions, for each class or label

	// Unusual names a table's columns in which the row is unlike any that training
	// saw: far out of range, of a new category, or missing. For a sound it may hold
	// "sample rate" and "silence". Trust the answer less.
	Unusual []string

	Truncated bool // a text was longer than the network takes, and its end was left out

	tagged bool // the Map has a class for each position of a ragged output

	about *Description
	ranks []float32 // orders the classes where rounding or clamping ties their Scores

	outputs []float32 // behind Values, if training recorded their targets
	targets []data.Target
}

// Value returns Values[i] before it was rounded to a float32, which matters for
// a quantity that is large and varies little, such as a time.
func (p Prediction) Value(i int) float64 {
	if i >= len(p.outputs) {
		return float64(p.Values[i])
	}
	return p.targets[i].Value(p.outputs[i])
}

// FormatValue writes a value with so many digits beyond any that all the target's values share.
func (p Prediction) FormatValue(i, digits int) string {
	return strconv.FormatFloat(p.Value(i), 'g', digits+p.extraDigits(i), 64)
}

func (p Prediction) extraDigits(i int) int {
	if i >= len(p.outputs) {
		return 0
	}
	return p.targets[i].ExtraDigits()
}

// valuesInJSON returns a number, or a list if there are several.
func (p Prediction) valuesInJSON() any {
	const ofFloat32 = 7
	if !slices.ContainsFunc(p.targets, func(t data.Target) bool { return t.ExtraDigits() > 0 }) {
		return oneOrAll(p.Values)
	}
	numbers := make([]json.Number, len(p.Values))
	for i := range numbers {
		numbers[i] = json.Number(p.FormatValue(i, ofFloat32))
	}
	return oneOrAll(numbers)
}

func oneOrAll[T any](values []T) any {
	if len(values) == 1 {
		return values[0]
	}
	return values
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
	Source      string                     `json:"source,omitempty"`
	Columns     map[string]string          `json:"columns,omitempty"` // the cells that were kept
	Label       *string                    `json:"label,omitempty"`
	Probability *float32                   `json:"probability,omitempty"`
	Top         []Score                    `json:"top,omitempty"`
	Labels      []Score                    `json:"labels,omitempty"` // every label of a multi-label network
	Value       any                        `json:"value,omitempty"`  // a number, or a list if there are several
	Shares      []Share                    `json:"shares,omitempty"`
	Tags        []Score                    `json:"tags,omitempty"` // one for each position of a ragged output
	Map         json.RawMessage            `json:"map,omitempty"`
	Outputs     map[string]json.RawMessage `json:"outputs,omitempty"` // all of them, if there are several
	Unusual     []string                   `json:"unusual,omitempty"`
	Truncated   bool                       `json:"truncated,omitempty"`
	Error       string                     `json:"error,omitempty"` // in place of a prediction
}

// Record returns the prediction's JSON form, with the top likeliest classes.
func (p Prediction) Record(top int) Record {
	if p.Map != nil {
		return p.mapRecord()
	}
	if len(p.Values) > 0 {
		return Record{Value: p.valuesInJSON(), Unusual: p.Unusual, Truncated: p.Truncated}
	}
	record := Record{Label: &p.Label, Probability: &p.Probability, Unusual: p.Unusual, Truncated: p.Truncated}
	if top > 0 {
		record.Top = p.Top(top)
	}
	if p.about.Task == Tag {
		record.Labels = p.Top(len(p.Scores))
	}
	return record
}
