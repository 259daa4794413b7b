package gradcheck

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"kiln/spec"
)

// Verdict is what the check found of one tensor's gradient.
type Verdict int

// The verdicts.
const (
	Unchecked Verdict = iota // no gradient reaches it, or every value tried lies at a kink
	Agrees
	Zero  // its terms cancel, as those of a bias before a batchnorm do, and the kernels agree
	Rough // right to within rounding, but rounding matters too much to rule out a small fault
	Wrong
)

// Row is the check of one tensor.
type Row struct {
	Layer *spec.Layer // of the kind Source for an input
	Role  spec.Role
	Name  string

	Size, Checked, Skipped int     // values: in all, compared, and left out at kinks and ties
	Scale                  float64 // the largest gradient
	Error                  float64 // the largest difference, relative to Scale
	Verdict                Verdict
	RandomWeights          bool // the given weights allowed no check, so random ones were used

	skippedBefore int // at the given weights
	strikes       int // batches in which it was off by more than rounding explains
}

// Report is the check of a network.
type Report struct {
	Network, ISA string
	Samples      int
	Rows         []*Row
	Culprit      *spec.Layer // the layer whose backward pass is wrong, if one was found
}

func (r *Report) count(verdict Verdict) int {
	count := 0
	for _, row := range r.Rows {
		if row.Verdict == verdict {
			count++
		}
	}
	return count
}

// Err returns nil if the check passed, and otherwise why not.
func (r *Report) Err() error {
	switch wrong := r.count(Wrong); {
	case r.Culprit != nil:
		return fmt.Errorf("%s: the gradient check failed: the backward pass of layer %q (%s) is wrong", r.Culprit.Position, r.Culprit.Name, r.Culprit.Word())
	case wrong > 0:
		var last string
		for _, row := range r.Rows {
			if row.Verdict == Wrong {
				last = row.Name
			}
		}
		return fmt.Errorf("%s: the gradient check failed: the gradient of %q is the last of %d that are wrong", r.Network, last, wrong)
	case r.count(Agrees) == 0:
		return fmt.Errorf("%s: the gradient check proved nothing: every gradient is zero, at a kink or lost in rounding", r.Network)
	}
	return nil
}

// String returns a table with a line for each tensor, and the totals.
func (r *Report) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s: %s kernels against central differences in float64, at a batch of %d\n\n", r.Network, r.ISA, r.Samples)
	lines := []string{"layer\tkind\ttensor\tvalues\tchecked\tskipped\tlargest\terror\tresult"}
	checked, skipped := 0, 0
	for _, row := range r.Rows {
		lines, checked, skipped = append(lines, row.line()), checked+row.Checked, skipped+row.Skipped
	}
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, strings.Join(lines, "\n")) // a Builder takes every write
	_ = table.Flush()

	outcome := "passed"
	if r.Err() != nil {
		outcome = "FAILED"
	}
	fmt.Fprintf(&out, "\n%s: %d values checked, %d skipped at kinks and ties; of %d tensors, %d agree", outcome, checked, skipped, len(r.Rows), r.count(Agrees))
	for verdict, words := range []string{Unchecked: "not checked", Zero: "truly zero", Rough: "only roughly checked", Wrong: "wrong"} {
		if count := r.count(Verdict(verdict)); count > 0 && words != "" {
			fmt.Fprintf(&out, ", %d %s", count, words)
		}
	}
	return out.String() + "\n"
}

func (r *Row) line() string {
	place := r.Name + "\t\t"
	if r.Layer.Kind != spec.Source {
		place = r.Layer.Name + "\t" + r.Layer.Word() + "\t" + string(r.Role)
	}
	figures := fmt.Sprintf("%.1e\t%.1e", r.Scale, r.Error)
	if r.Verdict == Zero || r.Verdict == Unchecked {
		figures = "0\t-"
	}
	return fmt.Sprintf("%s\t%d\t%d\t%d\t%s\t%s", place, r.Size, r.Checked, r.Skipped, figures, r.result())
}

func (r *Row) result() string {
	result := map[Verdict]string{
		Unchecked: "not checked: no gradient reaches it",
		Agrees:    "ok",
		Zero:      "ok: truly zero, since a later layer cancels it",
		Rough:     "ok, but only to within rounding",
		Wrong:     "WRONG",
	}[r.Verdict]
	if r.Verdict == Unchecked && r.Checked == 0 {
		result = "not checked: no derivative at any value tried"
	}
	if r.RandomWeights {
		result += " (at random weights: at the given ones it is zero, at a kink or lost in rounding)"
	}
	return result
}
