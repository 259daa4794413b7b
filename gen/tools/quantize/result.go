package quantize

import (
	"fmt"
	"strings"

	"kiln/gen/tools/summary"
	"kiln/runtime/data"
	"kiln/runtime/model/score"
	"kiln/runtime/weights"
)

// Result is quantised weights, and what they cost.
type Result struct {
	File          *weights.File
	Before, After score.Result // After is from the int8 kernels themselves
	Cosine        *float64     // without labels, in place of the scores: the lowest of the outputs' to float32's
	Tested        bool         // the scores are of test samples, not of training ones

	Layers            []Layer  // those that were tried, the most damaging first
	NoFaster, Grouped []string // those that were not
}

// Layer is how one layer took to int8.
type Layer struct {
	Name   string  `json:"name"`
	Int8   bool    `json:"int8"`         // false if it was harmful
	Damage float64 `json:"output_error"` // when it alone is quantised, as a share of the outputs' size
}

// Loss is that of the quantised weights.
// Without labels it is how far the cosine is from 1, in hundredths.
func (r *Result) Loss() float64 {
	if r.Cosine != nil {
		return cosineLoss(*r.Cosine)
	}
	return Loss(r.Before, r.After)
}

func (r *Result) compare(before, after measurement) {
	if r.Before, r.After = before.Result, after.Result; before.outputs != nil {
		r.Cosine = new(after.cosineTo(before))
	}
}

// Change puts the loss in words.
func (r *Result) Change() string {
	if r.Cosine != nil {
		return fmt.Sprintf("loses %.2f hundredths of the cosine", r.Loss())
	}
	_, words := judge(r.Before, r.After)
	return words
}

// Figures is a Result as JSON has it.
type Figures struct {
	Samples  int      `json:"samples"`
	Tested   bool     `json:"tested"`
	Measure  string   `json:"measure"`
	Before   float64  `json:"before"`
	After    float64  `json:"after"`
	Loss     float64  `json:"loss"`
	Layers   []Layer  `json:"layers,omitempty"`
	NoFaster []string `json:"no_faster,omitempty"`
	Grouped  []string `json:"grouped,omitempty"`
}

// Figures leaves out the weights and the details of the scores.
func (r *Result) Figures() Figures {
	f := Figures{Samples: r.Before.Samples, Tested: r.Tested, Loss: r.Loss(), Layers: r.Layers, NoFaster: r.NoFaster, Grouped: r.Grouped}
	switch {
	case r.Cosine != nil:
		f.Measure, f.Before, f.After = "cosine", 1, *r.Cosine
	case r.Before.Regression != nil:
		f.Measure, f.Before, f.After = "rmse", r.Before.RMSE, r.After.RMSE
	default:
		f.Measure, f.Before, f.After = "accuracy", r.Before.Accuracy, r.After.Accuracy
	}
	return f
}

// mostListed is how many of the layers that stay in int8 are worth a line each.
const mostListed = 10

// String lists the layers that lose most, those that stay in float32, and the scores.
func (r *Result) String() string {
	var text strings.Builder
	if r.Layers != nil {
		text.WriteString(r.layerTable() + "\n")
	}
	if r.NoFaster != nil {
		fmt.Fprintf(&text, "float32, as int8 would be no faster: %s\n", data.List(r.NoFaster))
	}
	if r.Grouped != nil {
		fmt.Fprintf(&text, "float32, as they are depthwise: %s\n", data.List(r.Grouped))
	}
	f, part := r.Figures(), "training"
	if r.Tested {
		part = "test"
	}
	if r.Cosine != nil {
		fmt.Fprintf(&text, "cosine to float32 on %s %s samples: %.5f\n", summary.Count(f.Samples), part, f.After)
		return text.String()
	}
	before, after := score.Percent(&f.Before), score.Percent(&f.After)
	if r.Before.Regression != nil {
		before, after = fmt.Sprintf("%.5g", f.Before), fmt.Sprintf("%.5g", f.After)
	}
	fmt.Fprintf(&text, "%s on %s %s samples: %s before, %s after (int8 %s)\n", f.Measure, summary.Count(f.Samples), part, before, after, r.Change())
	return text.String()
}

func (r *Result) layerTable() string {
	rows, quantised := [][]string{{"layer", "precision", "output error alone"}}, 0
	for _, layer := range r.Layers {
		precision := "float32, as int8 harms"
		if layer.Int8 {
			precision, quantised = "int8", quantised+1
		}
		if quantised <= mostListed {
			rows = append(rows, []string{layer.Name, precision, score.Percent(&layer.Damage)})
		}
	}
	if quantised > mostListed {
		rows = append(rows, []string{fmt.Sprintf("%d more", quantised-mostListed), "int8", "less"})
	}
	return summary.Align(rows, 2)
}
