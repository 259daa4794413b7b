package images

import (
	"errors"
	"fmt"
	"image"
	"os"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"kiln/runtime/data"
	"kiln/runtime/data/internal/spool"
)

// Open returns one part of a folder of pictures as a set. Every picture is
// decoded once, and kept at the input's size with 8 bits to a value.
func Open(folder string, part data.Part, e *data.Encoding, o data.Options) (*data.Set, error) {
	l, err := List(folder, part)
	if err != nil {
		return nil, err
	}
	if e.Targets != nil || o.Task == data.Regress {
		return nil, fmt.Errorf("%s: folders of pictures give classes, but the network predicts quantities", folder)
	}
	s := &samples{files: l.Files, encoding: e}
	set := data.NewSet(folder, data.Images, e)
	set.Samples, set.Len, set.Labels = s, len(l.Files), l.Labels
	if err := set.NameLabels(l.Classes, o); err != nil {
		return nil, fmt.Errorf("%s: %w", folder, err)
	}
	if err := settleGeometry(set.Encoding, l.Files[0]); err != nil {
		return nil, err
	}
	if s.Spool, err = renderAll(l.Files, set.Encoding); err != nil {
		return nil, err
	}
	s.Records = spool.Records{Bytes: s.Spool.Bytes, Size: e.Size()}
	set.Fingerprint = spool.Fingerprint(s.Spool.Bytes, spool.BytesOf(set.Labels))
	if len(l.Strays) > 0 {
		set.Notes = append(set.Notes, fmt.Sprintf("%s: left out files that are not pictures in a class's folder: %s", folder, data.List(l.Strays)))
	}
	return set, nil
}

// settleGeometry lets the first picture say what a flat input holds.
func settleGeometry(e *data.Encoding, first string) error {
	if e.TakesImages() {
		return nil
	}
	picture, turn, err := load(first)
	if err != nil {
		return err
	}
	g, err := geometry(e, picture.Bounds().Size(), turn)
	if err != nil {
		return fmt.Errorf("%s: %w", first, err)
	}
	e.Picture = []int{g.Channels, g.Height, g.Width}
	return nil
}

// Load returns a picture as it is stored, and its size when upright.
func Load(path string) (image.Image, image.Point, error) {
	picture, turn, err := load(path)
	if err != nil {
		return nil, image.Point{}, err
	}
	size := picture.Bounds().Size()
	if turn.transposes() {
		size.X, size.Y = size.Y, size.X
	}
	return picture, size, nil
}

func load(path string) (image.Image, orientation, error) {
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

// renderAll works through the files on all cores, a block at a time, and names
// those that it cannot read.
func renderAll(files []string, e *data.Encoding) (*spool.Spool, error) {
	const mostNamed = 20
	size, workers := e.Size(), runtime.GOMAXPROCS(0)
	perBlock := min(len(files), max(4*workers, 8<<20/size))
	block, faults := make([]byte, perBlock*size), make([]error, perBlock)
	var unreadable []string
	var w spool.Writer
	defer w.Discard()
	for len(files) > 0 && len(unreadable) <= mostNamed {
		count := min(len(files), perBlock)
		var group errgroup.Group
		group.SetLimit(workers)
		for i, file := range files[:count] {
			group.Go(func() error {
				faults[i] = renderFile(block[i*size:][:size], file, e)
				return nil
			})
		}
		_ = group.Wait() // each fault is kept by itself
		for _, err := range faults[:count] {
			if err != nil {
				unreadable = append(unreadable, err.Error())
			}
		}
		if _, err := w.Write(block[:count*size]); err != nil {
			return nil, err
		}
		files = files[count:]
	}
	if len(unreadable) > mostNamed {
		unreadable = append(unreadable[:mostNamed], "and more")
	}
	if len(unreadable) > 0 {
		return nil, errors.New(strings.Join(unreadable, "\n"))
	}
	return w.Finish()
}

func renderFile(dst []byte, path string, e *data.Encoding) error {
	picture, turn, err := load(path)
	if err != nil {
		return err
	}
	if err := render(dst, picture, turn, e); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

type samples struct {
	*spool.Spool
	spool.Records
	files    []string
	encoding *data.Encoding
}

func (s *samples) Sample(i int, dst []float32) { widen(dst, s.At(i), s.encoding) }

func (s *samples) Name(i int) string { return s.files[i] }
