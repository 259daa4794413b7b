package arrays

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"kiln/runtime/data"
	"kiln/runtime/data/internal/spool"
)

// Open returns one part of an .npz file, or of a folder of IDX files, as a set.
func Open(path string, part data.Part, e *data.Encoding, o data.Options) (*data.Set, error) {
	p, err := Load(path, part)
	if err != nil {
		return nil, err
	}
	set, err := p.set(e, o)
	if err != nil {
		return nil, errors.Join(within(path, err), p.Close())
	}
	return set, nil
}

func (p *Pair) set(e *data.Encoding, o data.Options) (*data.Set, error) {
	shape := p.X.Shape[1:]
	if err := CheckShape(shape, e); err != nil {
		return nil, err
	}
	inputs, err := p.X.Inputs(e)
	if err != nil {
		return nil, err
	}
	set := data.NewSet(p.path, data.Arrays, e)
	set.Len = p.X.Shape[0]
	set.Samples = samples{inputs, spool.Records{Bytes: p.X.bytes, Size: len(p.X.bytes) / set.Len}, p}
	set.Fingerprint = spool.Fingerprint(p.X.bytes, p.Y.bytes)
	if !e.Trained() && len(e.Shape) == 1 && len(squeeze(shape)) == 2 && p.X.IsEightBit() {
		set.Encoding.Picture = append([]int{1}, squeeze(shape)...)
	}
	if !e.Trained() {
		set.Encoding.TrainOn(p.X.Numbers(), inputs.levels)
	}
	width := data.Size(p.Y.Shape[1:])
	classes := e.Targets == nil
	if !e.KnowsTargets() {
		classes = o.WantsClasses(p.looksLikeLabels(o)) && (width == 1 || o.Task == data.Classify)
	}
	if classes {
		return set, p.label(set, e.KnowsTargets(), o)
	}
	if p.Y.IsText() {
		return nil, errors.New("the targets are text, but the network predicts quantities")
	}
	values := make([]float32, set.Len*width)
	for i := range values {
		if values[i] = float32(p.Y.Number(i)); !(math.Abs(float64(values[i])) <= math.MaxFloat32) {
			return nil, fmt.Errorf("target %v is %v; every value must be a finite float32", p.Y.index(i), p.Y.Number(i))
		}
	}
	return set, set.SetTargets(values, make([]string, width), o)
}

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
	e := set.Encoding
	set.Labels = make([]int32, set.Len)
	if !p.Y.IsText() && !e.LabelsByName && e.Kind == data.Arrays {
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

// CheckShape accepts a sample whose values are in the order that the network reads.
func CheckShape(sample []int, e *data.Encoding) error {
	if e.Kind == data.Tables {
		return errors.New("the network was trained on a table, and needs its columns: give a CSV file")
	}
	last := append(slices.Clone(e.Shape[1:]), e.Shape[0])
	want, other, hint := e.Shape, last, "if its channels come last, say `layout: channels_last` under `input`"
	if e.ChannelsLast {
		want, other, hint = last, e.Shape, "if its channels come first, leave out `layout: channels_last`"
	}
	got := squeeze(sample)
	switch {
	case slices.Equal(got, squeeze(want)), data.Size(got) == e.Size() && (len(got) == 1 || len(e.Shape) == 1):
		return nil
	case slices.Equal(got, squeeze(other)):
		return fmt.Errorf("a sample's shape is %v, but the network takes %v; %s", sample, want, hint)
	}
	return fmt.Errorf("a sample's shape is %v, but the network takes %v", sample, want)
}

func squeeze(shape []int) []int {
	return slices.DeleteFunc(slices.Clone(shape), func(n int) bool { return n == 1 })
}

type samples struct {
	*Inputs
	spool.Records
	pair *Pair
}

func (s samples) Name(i int) string { return fmt.Sprintf("%s[%d]", s.pair.path, i) }

func (s samples) Close() error { return s.pair.Close() }
