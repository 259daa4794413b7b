package sounds

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"kiln/runtime/data"
)

// Recording is a sound.
type Recording struct {
	Samples        []float32 // on any scale, with the channels taking turns
	Channels, Rate int
}

// What a recording may be.
const (
	leastRate, mostRate = 500, 768_000
	mostSeconds         = 2 * 60 * 60
)

// Decode returns the sound in a WAV file.
func Decode(content []byte) (Recording, error) {
	w, err := parseWave(content)
	if err != nil {
		return Recording{}, err
	}
	return w.recording(), nil
}

// Seconds returns the recording's length.
func (r Recording) Seconds() float64 { return float64(len(r.Samples)/r.Channels) / float64(r.Rate) }

// TopHz returns the highest frequency that every recording at this rate keeps: near half the rate, filters differ.
func (r Recording) TopHz() float64 { return 0.45 * float64(r.Rate) }

// Lacks reports whether the recording's rate is too low to fill a spectrogram.
func (r Recording) Lacks(s data.Sound) bool { return float64(r.Rate)/2 < s.TopHz }

func (r Recording) check() error {
	switch {
	case r.Rate < leastRate || r.Rate > mostRate:
		return fmt.Errorf("the sound has %d samples a second, but may have from %d to %d", r.Rate, leastRate, mostRate)
	case r.Channels < 1 || len(r.Samples)%r.Channels != 0:
		return fmt.Errorf("%d samples cannot be shared among %d channels", len(r.Samples), r.Channels)
	case len(r.Samples) == 0:
		return errors.New("the sound has no samples")
	case r.Seconds() > mostSeconds:
		return fmt.Errorf("%w: the sound lasts %.0f seconds, and the limit is %d", data.ErrTooLarge, r.Seconds(), mostSeconds)
	case slices.ContainsFunc(r.Samples, func(v float32) bool { return !(math.Abs(float64(v)) < 1<<40) }):
		return errors.New("the sound has a sample that is no number, or absurdly large")
	}
	return nil
}

// Read decodes a WAV file, and encodes it as Sample does.
func Read(r io.Reader, e *data.Encoding, limits data.Limits) (data.Sample, error) {
	content, err := limits.ReadAll(r)
	if err != nil {
		return data.Sample{}, err
	}
	recording, err := Decode(content)
	if err != nil {
		return data.Sample{}, err
	}
	return Sample(recording, e)
}

// Sample returns a recording's spectrogram, and says if its rate is too low to fill it, or if it is silent.
func Sample(r Recording, e *data.Encoding) (data.Sample, error) {
	sample := data.Sample{Values: make([]float32, e.Size())}
	if r.Lacks(e.Sound) {
		sample.Unusual = []string{"sample rate"}
	}
	if err := Encode(sample.Values, r, e); err != nil {
		return data.Sample{}, err
	}
	if slices.Max(sample.Values) == 0 { // any sound, however quiet, peaks at 1
		sample.Unusual = append(sample.Unusual, "silence")
	}
	return sample, nil
}

// Memory bounds what Read holds for a file, judging by its header.
func Memory(content []byte, e *data.Encoding) int64 {
	fixed := 3*int64(len(content)) + 4*int64(e.Size()) + 1<<16 // its copy, as that grows
	w, err := parseWave(content)
	if err != nil || !e.TakesSounds() {
		return fixed // Read goes no further
	}
	const perHertz = 8 // of the transform's tables and buffers
	g := GridOf(e)
	steps := min(float64(w.frames())/float64(max(w.rate, 1))/e.Sound.Seconds*float64(g.Steps), mostValues/float64(g.Bands))
	return fixed + 4*int64(w.frames()*w.channels) + perHertz*int64(min(w.rate, mostRate)) + int64(steps)*int64(4*g.Bands+8)
}
