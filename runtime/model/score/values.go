package score

import (
	"math"

	"kiln/runtime/data"
)

// Regression measures predicted values, over all targets and for each.
type Regression struct {
	Errors
	Targets []Target `json:"targets,omitempty"` // if there are several, with names
	Each    []Errors `json:"-"`                 // of every target, with a name or not
}

// Errors are in the target's units.
type Errors struct {
	RMSE         float64 `json:"rmse"`
	MAE          float64 `json:"mae"`
	BaselineRMSE float64 `json:"baseline_rmse"` // of always giving training's mean
}

// Target measures one predicted quantity.
type Target struct {
	Name string `json:"name"`
	Errors
}

type sums struct{ count, squares, magnitudes, baselineSquares float64 }

func (s *sums) add(miss, baselineMiss float64) {
	s.count++
	s.squares += miss * miss
	s.magnitudes += math.Abs(miss)
	s.baselineSquares += baselineMiss * baselineMiss
}

func (s *sums) errors() Errors {
	return Errors{math.Sqrt(s.squares / s.count), s.magnitudes / s.count, math.Sqrt(s.baselineSquares / s.count)}
}

type valueTally struct {
	set     *data.Set
	targets []data.Target
	all     sums
	each    []sums
}

func newValueTally(set *data.Set) *valueTally {
	targets := set.Encoding.Targets
	return &valueTally{set: set, targets: targets, each: make([]sums, len(targets))}
}

func (t *valueTally) add(o Outcome) {
	for i, place := range t.set.RealTargets(o.Row) {
		actual := t.set.Quantity(o.Row, i)
		miss, baselineMiss := o.Value(place)-actual, t.targets[i].Mean-actual
		t.all.add(miss, baselineMiss)
		t.each[i].add(miss, baselineMiss)
	}
}

func (t *valueTally) finish() Result {
	regression := &Regression{Errors: t.all.errors()}
	for i, target := range t.targets {
		regression.Each = append(regression.Each, t.each[i].errors())
		if len(t.targets) > 1 && target.Name != "" {
			regression.Targets = append(regression.Targets, Target{target.Name, t.each[i].errors()})
		}
	}
	return Result{Regression: regression}
}
