package data

import (
	"math"
	"math/rand/v2"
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
	Maps        *Maps     // or, in place of both, classes at every position
	Lengths     []int     // of each sample's targets, if the output is ragged
	Encoding    *Encoding
	Fingerprint string   // changes if the samples or their targets do
	Notes       []string // what the user should be told, such as rows left out
	Blurred     error    // says which input varies too little for float32 to show, if one does

	kind         Kind                // of this data, which need not be what the weights were trained on
	wasTrained   bool                // the encoding came with trained weights
	knowsTargets bool                // the encoding came with a trained head
	quantity     func(i int) float64 // see SetTargets
	augment      Augment
	geometry     Geometry
	longest      int      // the greatest of Lengths that the network takes
	ignored      [][]bool // for each sample that has any, the positions within its length that do not count
	counted      []int    // how many of each sample's positions count
	mapChannels  int      // of targets that move with the sample; otherwise 0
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

// Varier is implemented by Samples that have their own meaning for augmentation.
type Varier interface {
	Vary(i int, a Augment, random *rand.Rand, dst []float32)
}

// Fit completes the set's Encoding from the given samples alone (nil: all of
// them) and scales Targets to match. It keeps what earlier training has fixed.
// Call it once, before reading any sample.
func (s *Set) Fit(rows []int32, o Options) *Encoding {
	if rows == nil {
		rows = s.AllRows()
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
	s.fitTargets(rows, o)
	e.NewHead = false
	s.augment, s.geometry = o.Augment, e.Geometry()
	if o.MapShape != nil {
		s.mapChannels = o.MapShape[0]
	}
	return e
}

// WasTrained reports whether training had fitted the encoding before the set was opened.
func (s *Set) WasTrained() bool { return s.wasTrained }

// AllRows returns the number of every sample.
func (s *Set) AllRows() []int32 {
	rows := make([]int32, s.Len)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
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
	if rows == nil {
		rows = s.AllRows()
	}
	if s.Maps != nil {
		return s.Maps.baseline(rows, s.Weight)
	}
	e, count, sum := s.Encoding, 0, 0.0
	for _, row := range rows {
		i := int(row)
		if s.Labels != nil && int(s.Labels[i]) == e.Majority {
			sum++
		}
		for k := range s.RealTargets(i) {
			miss := s.Quantity(i, k) - e.Targets[k].Mean
			sum, count = sum+miss*miss, count+1
		}
	}
	if s.Labels != nil {
		return sum / float64(len(rows))
	}
	return math.Sqrt(sum / float64(max(count, 1)))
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
	own.Targets, own.OtherSizes = slices.Clone(e.Targets), nil // labelled data has the first size
	if !e.Trained() {
		own.Kind = kind
	}
	return &Set{Path: path, Encoding: &own, kind: kind, wasTrained: e.Trained(), knowsTargets: e.KnowsTargets()}
}
