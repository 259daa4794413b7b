package data

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// MetadataKey is where a weights file's metadata holds the Encoding.
const MetadataKey = "kiln.data"

// The versions of an Encoding. A field that the first lacked must, when it is
// zero, mean what the first did.
const (
	FirstVersion = 1
	version      = 2
)

// ErrTooLarge is wrapped by the error for an input that is past its Limits.
var ErrTooLarge = errors.New("too large")

// Kind is a kind of input.
type Kind string

// The kinds of input.
const (
	Arrays Kind = "arrays"
	Images Kind = "images"
	Sounds Kind = "sounds"
	Tables Kind = "tables"
	Texts  Kind = "texts"
)

// Encoding is how raw input becomes a network's input, and how its output is
// read. Training fits it; prediction reads it back from the weights.
type Encoding struct {
	Version      int   `json:"version"`
	Kind         Kind  `json:"kind,omitempty"` // what was trained on; empty if unknown
	Shape        []int `json:"shape"`
	ChannelsLast bool  `json:"channels_last,omitempty"`

	Classes      []string `json:"classes,omitempty"`        // nil after training on quantities
	Majority     int      `json:"majority,omitempty"`       // the commonest class in training
	LabelsByName bool     `json:"labels_by_name,omitempty"` // an array's integers name classes instead of indexing them
	Numbered     bool     `json:"numbered,omitempty"`       // training's labels were places in Classes, so others may be
	Targets      []Target `json:"targets,omitempty"`        // nil after training on classes
	NewHead      bool     `json:"new_head,omitempty"`       // the fields above are yet to be fitted, unlike those below

	Picture []int  `json:"picture,omitempty"` // the C, H, W behind a flat input, if known
	Resize  Resize `json:"resize,omitempty"`
	Invert  bool   `json:"invert,omitempty"`
	To255   bool   `json:"to_255,omitempty"` // training's arrays held pixels from 0 to 255, so pictures must too
	BGR     bool   `json:"bgr,omitempty"`

	ByteRange []float64 `json:"byte_range,omitempty"` // what 0 and 255 become; nil means 0 and 1
	Seen      *Numbers  `json:"seen,omitempty"`       // in training's pictures or arrays; nil in format 1
	Flattened []int     `json:"flattened,omitempty"`  // the shape that training's samples had, if a flat input took several axes

	Sound Sound `json:"sound,omitzero"`

	Table        *Table        `json:"table,omitempty"`
	Text         *TextInput    `json:"text,omitempty"`
	InputScaling *InputScaling `json:"input_scaling,omitempty"` // nil if there is no record

	// These are the network's to say, and are not saved.
	Inputs     []Port      `json:"-"`
	OtherSizes []*Encoding `json:"-"`
}

// InputScaling is the mean and std under a spec's input, which the weights depend on but do not hold.
type InputScaling struct {
	Mean []float64 `json:"mean,omitempty"`
	Std  []float64 `json:"std,omitempty"`
}

// InputStd returns the std of each of the first input's channels, or nil if there is none on record.
func (e *Encoding) InputStd() []float64 {
	if e.InputScaling == nil {
		return nil
	}
	return e.InputScaling.Std
}

// NewEncoding returns the encoding of a network that has not been trained.
func NewEncoding(o Options) *Encoding {
	if o.ByteRange == nil && o.ScalesBytes {
		o.ByteRange = []float64{0, White8}
	}
	return &Encoding{
		Version: version, Inputs: o.Inputs, Shape: o.Shape, ChannelsLast: o.ChannelsLast,
		Classes: o.Classes, Resize: o.Resize, Invert: o.Invert, BGR: o.BGR, ByteRange: o.ByteRange, Sound: o.Sound,
	}
}

// Load returns the encoding in a weights file's metadata or, if there is none,
// the one that the options imply. Class names in the options win.
func Load(metadata map[string]string, o Options) (*Encoding, error) {
	text, found := metadata[MetadataKey]
	if !found {
		return NewEncoding(o), nil
	}
	e, err := decode(text, o)
	if err != nil {
		return nil, err
	}
	return e, e.adopt(o)
}

// Recorded returns the encoding in a weights file's metadata just as it is there, or nil.
func Recorded(metadata map[string]string) (*Encoding, error) {
	if text, found := metadata[MetadataKey]; found {
		return parse(text)
	}
	return nil, nil
}

func parse(text string) (*Encoding, error) {
	e := new(Encoding)
	if err := json.Unmarshal([]byte(text), e); err != nil {
		return nil, fmt.Errorf("the weights' %s metadata is damaged: %w", MetadataKey, err)
	}
	if e.Version < FirstVersion || e.Version > version {
		return nil, fmt.Errorf("the weights' %s metadata has version %d, but this kiln reads up to version %d", MetadataKey, e.Version, version)
	}
	return e, nil
}

func decode(text string, o Options) (*Encoding, error) {
	e, err := parse(text)
	if err != nil {
		return nil, err
	}
	e.Inputs, e.Shape, e.ChannelsLast = o.Inputs, o.Shape, o.ChannelsLast
	if e.Kind != Sounds {
		e.Sound = o.Sound
	}
	if e.Kind != Images {
		e.Resize, e.Invert, e.BGR = o.Resize, o.Invert, o.BGR
		if e.Seen == nil || e.Seen.White == 0 { // training made no use of the range
			e.ByteRange = o.ByteRange
		}
	}
	if e.Version == FirstVersion { // which kept no record; but only a spec gives classes out of order
		e.Numbered = e.Kind != Tables || !slices.IsSortedFunc(e.Classes, compareClasses)
	}
	return e, nil
}

// adopt takes the spec's names for the classes, and checks the encoding against its network.
func (e *Encoding) adopt(o Options) error {
	if e.Targets == nil && len(o.Classes) > 0 {
		if err := e.rename(o.Classes); err != nil {
			return err
		}
	}
	if err := cmp.Or(e.check(o), e.LoadTokenizer()); err != nil {
		return fmt.Errorf("the weights' %s metadata does not fit the network: %w", MetadataKey, err)
	}
	return nil
}

// rename refuses the trained names in another order, which would mislabel everything.
func (e *Encoding) rename(classes []string) error {
	trained := NewNameIndex(e.Classes)
	for i, name := range classes {
		if j, found := trained.Find(name); found && j != i && (e.Kind != Arrays || e.LabelsByName) {
			return fmt.Errorf("the spec lists %q as class %d, but the weights were trained with it as class %d, among %s", name, i, j, List(e.Classes))
		}
	}
	if !slices.Equal(classes, e.Classes) && slices.Equal(e.Classes, NumberedClasses(len(classes))) {
		e.Numbered = true
	}
	e.Classes = classes
	return nil
}

func (e *Encoding) check(o Options) error {
	switch {
	case e.Classes != nil && len(e.Classes) != o.ClassCount():
		return fmt.Errorf("%d classes for %d outputs", len(e.Classes), o.Outputs)
	case e.Majority < 0 || e.Majority >= max(len(e.Classes), 1):
		return fmt.Errorf("there is no class %d", e.Majority)
	case e.Targets != nil && len(e.Targets) != o.Outputs:
		return fmt.Errorf("%d targets for %d outputs", len(e.Targets), o.Outputs)
	case e.Picture != nil && (len(e.Picture) != 3 || !e.isFilledBy(e.Picture)):
		return fmt.Errorf("pictures of %v for an input of %v", e.Picture, e.Shape)
	case e.Flattened != nil && !e.isFilledBy(e.Flattened):
		return fmt.Errorf("samples of %v for an input of %v", e.Flattened, e.Shape)
	case e.ByteRange != nil && len(e.ByteRange) != 2:
		return fmt.Errorf("%v is not a range", e.ByteRange)
	case (e.Kind == Tables) != (e.Table != nil):
		return errors.New("the columns are missing")
	case e.Kind == Sounds && (e.Sound.Seconds <= 0 || e.Sound.TopHz <= 0):
		return errors.New("the measures of the spectrogram are missing")
	case e.Table != nil:
		return e.Table.check(e.Size())
	}
	return nil
}

func (e *Encoding) isFilledBy(shape []int) bool {
	return len(shape) > 0 && slices.Min(shape) >= 1 && slices.Max(shape) <= e.Size() && Size(shape) == e.Size()
}

// Save puts the encoding in a weights file's metadata.
func (e *Encoding) Save(metadata map[string]string) error {
	text, err := json.Marshal(e)
	if err != nil {
		return fmt.Errorf("saving the data's encoding: %w", err)
	}
	metadata[MetadataKey] = string(text)
	return nil
}

// Trained reports whether the encoding was fitted by training.
func (e *Encoding) Trained() bool { return e.Kind != "" }

// KnowsTargets reports whether training has fixed the classes, or the targets' scaling.
func (e *Encoding) KnowsTargets() bool { return e.Trained() && !e.NewHead }

// Size returns the number of values in one encoded sample.
func (e *Encoding) Size() int {
	if e.NeedsNames() {
		return RecordSize(e.Inputs)
	}
	return Size(e.Shape)
}

// Unscale turns the outputs for any number of samples into the targets' units, in place.
func (e *Encoding) Unscale(outputs []float32) { Unscale(e.Targets, outputs) }

// Unscale is Encoding.Unscale for some targets, if there are any.
func Unscale(targets []Target, outputs []float32) {
	if len(targets) == 0 {
		return
	}
	for i, v := range outputs {
		outputs[i] = float32(targets[i%len(targets)].Value(v))
	}
}

// Geometry returns the sample seen as a picture: a signal has one row, and a
// flat input one pixel unless it is known to hold a picture.
func (e *Encoding) Geometry() Geometry {
	g := Geometry{Channels: e.Shape[0], Height: 1, Width: 1, ChannelsLast: e.ChannelsLast}
	switch {
	case len(e.Shape) == 3:
		g.Height, g.Width = e.Shape[1], e.Shape[2]
	case e.Picture != nil:
		g.Channels, g.Height, g.Width = e.Picture[0], e.Picture[1], e.Picture[2]
	case len(e.Shape) == 2:
		g.Width = e.Shape[1]
	}
	return g
}

// Sound is what a spectrogram spans. The input's shape says into how many bands and steps it is cut.
type Sound struct {
	Seconds float64 `json:"seconds"`
	TopHz   float64 `json:"top_hz"`
}

// TakesSounds reports whether the network's input is a spectrogram.
func (e *Encoding) TakesSounds() bool { return e.Sound != Sound{} }

// TakesImages reports whether a picture can be the network's input.
func (e *Encoding) TakesImages() bool {
	channels := e.Geometry().Channels
	return e.Kind != Tables && !e.TakesSounds() && !e.NeedsNames() && (len(e.Shape) == 3 || e.Picture != nil) && (channels == 1 || channels == 3)
}

// Geometry is the layout of a sample's values.
type Geometry struct {
	Channels, Height, Width int
	ChannelsLast            bool
}

// Strides returns the distances between neighbouring channels and pixels.
func (g Geometry) Strides() (channel, pixel int) {
	if g.ChannelsLast {
		return 1, g.Channels
	}
	return g.Height * g.Width, 1
}

// Size returns the number of values in an array of the given shape.
func Size(shape []int) int {
	size := 1
	for _, n := range shape {
		size *= n
	}
	return size
}
