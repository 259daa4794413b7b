package data

import (
	"fmt"
	"math"
	"slices"
)

// Set is labelled samples. A training set can be read once it has been fitted;
// one opened with a fitted encoding can be read at once.
type Set struct {
	Samples

	Path        string
	Len         int
	Labels      []int32   // each sample's class, or nil
	Targets     []float32 // otherwise Outputs values for each sample, scaled as the network learns them
	Encoding    *Encoding
	Fingerprint string   // changes if the samples or their targets do
	Notes       []string // what the user should be told, such as rows left out

	augment  Augment
	geometry Geometry
}

// Samples is the inputs of a set. All methods but Close are safe for concurrent use.
type Samples interface {
	// Sample writes sample i into dst, without allocating.
	Sample(i int, dst []float32)
	// Prefetch starts to bring samples into the processor's cache. Small samples
	// in random order are read much faster if a batch of them is announced.
	Prefetch(samples []int32)
	// Name says where sample i came from: a file, a line or an index.
	Name(i int) string
	Close() error
}

// Fitter is implemented by Samples whose encoding depends on the training rows.
type Fitter interface {
	Fit(rows []int32)
}

// Fit completes the set's Encoding from the given samples alone (nil: all of
// them) and scales Targets to match. Call it once, before reading any sample.
func (s *Set) Fit(rows []int32, o Options) *Encoding {
	if rows == nil {
		rows = make([]int32, s.Len)
		for i := range rows {
			rows[i] = int32(i)
		}
	}
	e := s.Encoding
	if fitter, ok := s.Samples.(Fitter); ok {
		fitter.Fit(rows)
	}
	if s.Labels != nil {
		counts := make([]int, len(e.Classes))
		for _, row := range rows {
			counts[s.Labels[row]]++
		}
		e.Majority = slices.Index(counts, slices.Max(counts))
	}
	for k := range e.Targets {
		var m Moments
		for _, row := range rows {
			m.Add(float64(s.Targets[int(row)*len(e.Targets)+k]))
		}
		t := &e.Targets[k]
		t.Mean, t.Offset, t.Scale = m.Mean, 0, 1
		if o.scalesTargets(e.Kind) {
			t.Offset, t.Scale = m.Mean, m.Spread()
		}
	}
	s.scaleTargets()
	s.augment, s.geometry = o.Augment, e.Geometry()
	return e
}

// scaleTargets turns Targets from their own units into the network's.
func (s *Set) scaleTargets() {
	for i, v := range s.Targets {
		t := s.Encoding.Targets[i%len(s.Encoding.Targets)]
		s.Targets[i] = float32((float64(v) - t.Offset) / t.Scale)
	}
}

// Augmented writes sample i into dst as training sees it in the given epoch.
// The result depends on nothing but its arguments.
func (s *Set) Augmented(i int, seed uint64, epoch int, dst []float32) {
	if s.augment == (Augment{}) {
		s.Sample(i, dst)
		return
	}
	s.augment.apply(s.Samples, s.geometry, i, seed, epoch, dst)
}

// Baseline returns the score on the given samples (nil: all) of ignoring the
// input: the accuracy of always answering training's commonest class, or the
// RMSE, in the targets' units, of always answering training's mean.
func (s *Set) Baseline(rows []int32) float64 {
	count := s.Len
	if rows != nil {
		count = len(rows)
	}
	e, sum := s.Encoding, 0.0
	for i := range count {
		if rows != nil {
			i = int(rows[i])
		}
		if s.Labels != nil && int(s.Labels[i]) == e.Majority {
			sum++
		}
		for k, t := range e.Targets {
			miss := float64(s.Targets[i*len(e.Targets)+k])*t.Scale + t.Offset - t.Mean
			sum += miss * miss
		}
	}
	if s.Labels != nil {
		return sum / float64(count)
	}
	return math.Sqrt(sum / float64(count*len(e.Targets)))
}

// Part is the training or the test part of a data set.
type Part string

// The parts.
const (
	Training Part = "train"
	Test     Part = "test"
)

// NewSet starts a set for the packages that open them. It has its own copy of e.
func NewSet(path string, kind Kind, e *Encoding) *Set {
	own := *e
	if !e.Trained() {
		own.Kind = kind
	}
	return &Set{Path: path, Encoding: &own}
}

// NameLabels turns Labels from indices of names into classes. If the encoding
// has no classes yet, they are those names, in order.
func (s *Set) NameLabels(names []string, o Options) error {
	e := s.Encoding
	numbered := NewClassIndex(NumberedClasses(o.ClassCount()))
	if e.Classes == nil {
		e.Classes = slices.Clone(names)
		SortClasses(e.Classes)
		if numbered.count(names) == len(names) {
			e.Classes = NumberedClasses(o.ClassCount())
		}
		if len(e.Classes) != o.ClassCount() {
			return fmt.Errorf("there are %d classes (%s), but the network's last layer tells %d apart", len(names), List(e.Classes), o.ClassCount())
		}
	}
	index := NewClassIndex(e.Classes)
	if index.count(names) == 0 && numbered.count(names) == len(names) && !slices.ContainsFunc(e.Classes, isNumber) {
		index = numbered
	}
	classes := make([]int32, len(names))
	for i, name := range names {
		var found bool
		if classes[i], found = index.Find(name); !found {
			where := s.Name(slices.Index(s.Labels, int32(i)))
			return fmt.Errorf("%.60q (first at %s) is not one of the classes: %s", name, where, List(e.Classes))
		}
	}
	for i, label := range s.Labels {
		s.Labels[i] = classes[label]
	}
	return nil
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
