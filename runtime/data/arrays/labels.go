package arrays

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"kiln/runtime/data"
)

// looksLikeLabels also accepts whole numbers that were saved as floats, where
// they could be nothing but classes.
func (p *Pair) looksLikeLabels(o data.Options) bool {
	if !p.Y.IsFloat() {
		return true
	}
	for i := range p.Y.Shape[0] {
		if v := p.Y.Number(i); v != math.Floor(v) || o.Outputs == 1 && v != 0 && v != 1 {
			return false
		}
	}
	return o.LossWantsClasses()
}

// Class returns sample i's target as a number: one-hot rows give their index.
func (p *Pair) Class(i int) float64 {
	width := data.Size(p.Y.Shape[1:])
	if width == 1 {
		return p.Y.Number(i)
	}
	best := 0
	for k := range width {
		if p.Y.Number(i*width+k) > p.Y.Number(i*width+best) {
			best = k
		}
	}
	return float64(best)
}

func (p *Pair) label(set *data.Set, trained bool, o data.Options) error {
	if p.Y.IsText() && data.Size(p.Y.Shape) != set.Len {
		return errors.New("each sample must have one label")
	}
	if err := p.checkOneHot(); err != nil {
		return err
	}
	e := set.Encoding
	set.Labels = make([]int32, set.Len)
	if !p.Y.IsText() && !e.LabelsByName && e.Kind == data.Arrays && (trained || !p.namesNumberedClasses(e)) {
		err := p.indexLabels(set.Labels, o.ClassCount())
		if err == nil && e.Classes == nil {
			e.Classes = data.NumberedClasses(o.ClassCount())
		}
		if err == nil || trained || e.Classes == nil {
			return err
		}
		// Labels such as -1 and 1 are good if the spec names its classes so.
		if e.LabelsByName = true; p.nameLabels(set, o) != nil {
			return err
		}
		return nil
	}
	e.LabelsByName = true
	return p.nameLabels(set, o)
}

// checkOneHot refuses a row of targets that does not single out one class.
func (p *Pair) checkOneHot() error {
	width := data.Size(p.Y.Shape[1:])
	for i := 0; i < p.Y.Shape[0] && width > 1; i++ {
		best := int(p.Class(i))
		for k := range width {
			if k != best && !(p.Y.Number(i*width+k) < p.Y.Number(i*width+best)) {
				return fmt.Errorf("the targets of sample %d do not single out one class: neither of %d and %d is the larger", i, best, k)
			}
		}
	}
	return nil
}

// namesNumberedClasses reports whether the labels are all among classes such as 1, 2 and 3,
// which cannot be their own indices. Some of those labels alone would pass for indices.
func (p *Pair) namesNumberedClasses(e *data.Encoding) bool {
	indices := data.NumberedClasses(len(e.Classes))
	if e.Version == data.FirstVersion || len(data.Squeeze(p.Y.Shape[1:])) > 0 || slices.Equal(slices.Sorted(slices.Values(e.Classes)), slices.Sorted(slices.Values(indices))) {
		return false
	}
	names := map[string]bool{}
	for _, name := range e.Classes {
		names[name] = true
	}
	for i := range p.Y.Shape[0] {
		if !names[p.Y.Text(i)] {
			return false
		}
	}
	return true
}

func (p *Pair) indexLabels(labels []int32, classes int) error {
	for i := range labels {
		v := p.Class(i)
		if !(v >= 0 && v < float64(classes) && v == math.Floor(v)) {
			return fmt.Errorf("the label of sample %d is %v, but the network's %d classes are numbered 0 to %d", i, v, classes, classes-1)
		}
		labels[i] = int32(v)
	}
	return nil
}

func (p *Pair) nameLabels(set *data.Set, o data.Options) error {
	var names data.Interner
	for i := range set.Labels {
		set.Labels[i] = names.ID(p.Label(i))
	}
	return set.NameLabels(names.Texts, o)
}

// Label returns sample i's target as a class name.
func (p *Pair) Label(i int) string {
	if data.Size(p.Y.Shape[1:]) == 1 || p.Y.IsText() {
		return p.Y.Text(i)
	}
	return fmt.Sprint(p.Class(i))
}
