package data

import (
	"cmp"
	"fmt"
)

// Target is one predicted quantity. Within the knee, its value is output*Scale + Offset.
type Target struct {
	Name   string  `json:"name,omitempty"`
	Offset float64 `json:"offset"`
	Scale  float64 `json:"scale"`
	Knee   float64 `json:"knee,omitempty"` // outputs beyond it are logarithms
	Mean   float64 `json:"mean"`           // over the training samples, in the target's units
}

// DisplayName returns the target's name or, if it has none, "value".
func (t Target) DisplayName() string { return cmp.Or(t.Name, "value") }

// Value returns an output of the network in the target's units.
func (t *Target) Value(output float32) float64 {
	return expand(float64(output), t.Knee)*t.Scale + t.Offset
}

func (t *Target) output(value float32) float32 {
	return float32(compress((float64(value)-t.Offset)/t.Scale, t.Knee))
}

// SetTargets gives the set its quantities, in their own units, and their names.
func (s *Set) SetTargets(values []float32, names []string, o Options) error {
	if len(names) != o.Outputs {
		return fmt.Errorf("each sample has %d target values, but the network has %d outputs", len(names), o.Outputs)
	}
	e := s.Encoding
	if e.Targets == nil {
		e.Classes = nil
		for _, name := range names {
			e.Targets = append(e.Targets, Target{Name: name, Scale: 1})
		}
	}
	s.Targets = values
	s.scaleTargets()
	return nil
}

// scaleTargets turns Targets from their own units into the network's.
func (s *Set) scaleTargets() {
	targets := s.Encoding.Targets
	for i, v := range s.Targets {
		s.Targets[i] = targets[i%len(targets)].output(v)
	}
}

// fitTargets leaves alone the scaling that a trained head has learned.
func (s *Set) fitTargets(rows []int32, o Options) {
	e := s.Encoding
	e.Unscale(s.Targets)
	scaled := o.scalesTargets(e.Kind)
	robust := scaled && e.Kind == Tables && e.Version > FirstVersion
	for k := range e.Targets {
		t := &e.Targets[k]
		value := func(row int) float64 { return float64(s.Targets[row*len(e.Targets)+k]) }
		if robust {
			s.drawInOutliers(k)
		}
		var fitted, all Moments
		for _, row := range rows {
			fitted.Add(value(int(row)))
		}
		t.Mean = fitted.Mean
		switch {
		case s.knowsTargets:
		case robust:
			for row := range s.Len {
				all.Add(value(row))
			}
			scaling := FitScaling(fitted, all, rows, value)
			if t.Offset, t.Scale, t.Knee = scaling.Centre, scaling.Spread, scaling.Knee; all.IsConstant() {
				t.Scale = 1
			}
		case scaled:
			t.Offset, t.Scale = fitted.Mean, fitted.Spread()
		}
	}
	s.scaleTargets()
}

// drawInOutliers moves a target's outliers to the edge of the other values. At
// any scale, their squared errors would outweigh all that there is to learn.
func (s *Set) drawInOutliers(k int) {
	targets := s.Encoding.Targets
	values := make([]float64, s.Len)
	for row := range values {
		values[row] = float64(s.Targets[row*len(targets)+k])
	}
	low, high := RangeWithoutOutliers(values)
	first, count := "", 0
	for row := range s.Len {
		value := &s.Targets[row*len(targets)+k]
		if drawn := min(max(*value, float32(low)), float32(high)); drawn != *value {
			if count++; count == 1 {
				first = fmt.Sprintf("%s: %q is %g", s.Name(row), targets[k].Name, *value)
			}
			*value = drawn
		}
	}
	if count > 0 {
		s.Notes = append(s.Notes, fmt.Sprintf("%s, far outside the others' range of %.6g to %.6g; training takes the nearer end for such values: %d in all", first, low, high, count))
	}
}
