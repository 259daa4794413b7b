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
	p, err := load(path, part, e.Inputs)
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
	set, fill := data.NewSet(p.path, data.Arrays, e), p.fillOneInput
	if e.ByPort() {
		fill = p.fillPorts
	}
	if err := fill(set, e); err != nil {
		return nil, err
	}
	set.Notes = p.Notes
	var contents [][]byte
	for _, a := range p.inputs.arrays {
		if a != nil {
			contents = append(contents, a.bytes)
		}
	}
	for _, given := range p.inputs.lengths {
		if data.LengthsInput(e.Inputs) >= 0 {
			contents = append(contents, fmt.Append(nil, given.of))
		}
	}
	set.Fingerprint = spool.Fingerprint(append(contents, p.Y.bytes)...)
	if o.RaggedMap {
		return set, p.raggedTargets(set, o)
	}
	if o.IsClassMap() && e.Targets == nil {
		return set, p.classMaps(set, o)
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
	if err := p.CheckUnmarked(); err != nil {
		return nil, err
	}
	if o.MapShape != nil {
		err := p.checkMapShape(o)
		if err == nil && o.Activation == "sigmoid" && o.ScaleTargets == nil {
			err = p.checkProbabilities()
		}
		if err != nil {
			return nil, err
		}
	}
	for i := range set.Len * width {
		if !(math.Abs(p.Y.Number(i)) <= math.MaxFloat32) {
			return nil, fmt.Errorf("target %v is %v; every value must be a finite float32", p.Y.index(i), p.Y.Number(i))
		}
	}
	return set, set.SetTargets(p.Y.Number, make([]string, width), o)
}

func (p *Pair) fillOneInput(set *data.Set, e *data.Encoding) error {
	if err := p.checkCounts(); err != nil {
		return err
	}
	if err := p.X.checkInput(); err != nil {
		return err
	}
	if err := CheckShape(p.X.Shape[1:], e); err != nil {
		return err
	}
	inputs, err := p.X.Inputs(p.X.Shape[1:], e, data.Limits{})
	if err != nil {
		return err
	}
	set.Len, set.Blurred = p.X.Shape[0], within(p.path, p.X.CheckPrecision(e))
	set.Samples = samples{inputs, spool.Records{Bytes: p.X.bytes, Size: len(p.X.bytes) / set.Len}, p}
	if !e.Trained() {
		p.record(set.Encoding, inputs.levels)
	}
	return nil
}

func (p *Pair) fillPorts(set *data.Set, _ *data.Encoding) error {
	records, err := p.inputs.records(set.Encoding)
	if err != nil {
		return err
	}
	if len(p.Y.Shape) == 0 || p.Y.Shape[0] != records.Samples {
		return fmt.Errorf("there are %d inputs, but the targets' shape is %v", records.Samples, p.Y.Shape)
	}
	set.Len, set.Samples = records.Samples, samples{records, spool.Records{Bytes: p.Y.bytes, Size: len(p.Y.bytes) / records.Samples}, p}
	p.Lengths, set.Blurred = records.Lengths, within(p.path, p.inputs.checkPrecision(set.Encoding, records))
	return nil
}

// record notes what training's inputs were like.
func (p *Pair) record(e *data.Encoding, levels data.Levels) {
	e.TrainOn(p.X.Numbers(), levels)
	if shape := data.Squeeze(p.X.Shape[1:]); len(e.Shape) == 1 && len(shape) > 1 {
		if e.Flattened = shape; len(shape) == 2 && p.X.IsEightBit() {
			e.Picture = append([]int{1}, shape...)
		}
	}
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
	got := data.Squeeze(sample)
	switch {
	case e.Flattened != nil && len(got) > 1 && !slices.Equal(got, e.Flattened):
		return fmt.Errorf("a sample's shape is %v, but training's was %v, so its values would come in another order", sample, e.Flattened)
	case turnedRows(sample, e) > 0, slices.Equal(got, data.Squeeze(want)), data.Size(got) == e.Size() && (len(got) == 1 || len(e.Shape) == 1):
		return nil
	case slices.Equal(got, data.Squeeze(other)):
		return fmt.Errorf("a sample's shape is %v, but the network takes %v; %s", sample, want, hint)
	}
	return fmt.Errorf("a sample's shape is %v, but the network takes %v", sample, want)
}

type sampler interface{ Sample(i int, dst []float32) }

type samples struct {
	sampler
	spool.Records
	pair *Pair
}

func (s samples) Name(i int) string { return fmt.Sprintf("%s[%d]", s.pair.path, i) }

func (s samples) Close() error { return s.pair.Close() }
