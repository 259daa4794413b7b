package images

import (
	"fmt"
	"image"
	"os"

	"kiln/runtime/data"
	"kiln/runtime/data/internal/spool"
	"kiln/runtime/data/pixels"
)

// Open returns one part of a folder of pictures as a set. Every picture is
// decoded once, and kept at the input's size with 8 bits to a value, or 16 if any has as many.
func Open(folder string, part data.Part, e *data.Encoding, o data.Options) (*data.Set, error) {
	l, err := List(folder, part, e.Classes)
	if err != nil {
		return nil, err
	}
	if e.Targets != nil || o.Task == data.Regress {
		return nil, fmt.Errorf("%s: folders of pictures give classes, but the network predicts quantities", folder)
	}
	s := &samples{files: l.Files}
	set := data.NewSet(folder, data.Images, e)
	set.Samples, set.Len, set.Labels = s, len(l.Files), l.Labels
	if err := set.NameLabels(l.Classes, o); err != nil {
		return nil, fmt.Errorf("%s: %w", folder, err)
	}
	if err := settleGeometry(set.Encoding, l.Files[0]); err != nil {
		return nil, err
	}
	white, err := s.render(set.Encoding)
	if err != nil {
		return nil, err
	}
	if !e.Trained() {
		set.Encoding.Seen = &data.Numbers{High: white, White: white}
	}
	set.Fingerprint = data.PicturesFingerprint(spool.Fingerprint(s.Spool.Bytes), spool.Fingerprint(spool.BytesOf(set.Labels)))
	set.Notes = append(set.Notes, l.Notes(folder)...)
	return set, nil
}

// settleGeometry lets the first picture say what a flat input holds.
func settleGeometry(e *data.Encoding, first string) error {
	if e.TakesImages() || e.Flattened != nil {
		return nil
	}
	picture, turn, err := Load(first)
	if err != nil {
		return err
	}
	g, err := pixels.Geometry(e, turn.Size(picture.Bounds().Size()))
	if err != nil {
		return fmt.Errorf("%s: %w", first, err)
	}
	e.Picture = []int{g.Channels, g.Height, g.Width}
	return nil
}

// Load returns a picture as it is stored, and how it is turned.
func Load(path string) (image.Image, pixels.Orientation, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, 0, err
	}
	picture, turn, err := decode(content, data.DefaultPixels)
	if err != nil {
		return nil, 0, fmt.Errorf("%s: %w", path, err)
	}
	return picture, turn, nil
}
