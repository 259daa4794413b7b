package images

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"kiln/runtime/data"
	"kiln/runtime/data/internal/spool"
	"kiln/runtime/data/pixels"
)

// samples is pictures at the input's size, as levels.
type samples struct {
	*spool.Spool
	spool.Records
	files  []string
	levels data.Levels
	bytes  [256]float32 // what each 8-bit level becomes
}

func (s *samples) Sample(i int, dst []float32) {
	record := s.At(i)
	if len(record) == len(dst) {
		spool.Widen(dst, record, &s.bytes)
		return
	}
	for k := range dst {
		dst[k] = s.levels.Input(float32(binary.NativeEndian.Uint16(record[2*k:])))
	}
}

func (s *samples) Name(i int) string { return s.files[i] }

// errDeep stops the rendering of 8-bit levels.
var errDeep = errors.New("the picture has 16 bits to a value")

// render decodes the files, and returns the level that stands for white.
func (s *samples) render(e *data.Encoding) (white float64, err error) {
	if s.levels, err = e.PictureLevels(data.White8); err != nil {
		return 0, err
	}
	s.bytes, white = s.levels.Bytes(), data.White8
	if s.Spool, err = renderAll[byte](s.files, e); errors.Is(err, errDeep) {
		s.levels.White, white = data.White16, data.White16
		s.Spool, err = renderAll[uint16](s.files, e)
	}
	if err != nil {
		return 0, err
	}
	s.Records = spool.Records{Bytes: s.Spool.Bytes, Size: len(s.Spool.Bytes) / len(s.files)}
	return white, nil
}

// renderAll works through the files on all cores, a block at a time, and names
// those that it cannot read.
func renderAll[T byte | uint16](files []string, e *data.Encoding) (*spool.Spool, error) {
	const mostNamed = 20
	size, workers := e.Size(), runtime.GOMAXPROCS(0)
	perBlock := min(len(files), max(4*workers, 8<<20/size))
	block, faults := make([]T, perBlock*size), make([]error, perBlock)
	var unreadable []string
	var w spool.Writer
	defer w.Discard()
	for len(files) > 0 && len(unreadable) <= mostNamed {
		count := min(len(files), perBlock)
		group, deep := errgroup.WithContext(context.Background())
		group.SetLimit(workers)
		for i := 0; i < count && deep.Err() == nil; i++ {
			group.Go(func() error {
				if faults[i] = renderFile(block[i*size:][:size], files[i], e); errors.Is(faults[i], errDeep) {
					return errDeep
				}
				return nil // each other fault is kept by itself
			})
		}
		if err := group.Wait(); err != nil {
			return nil, err
		}
		for _, err := range faults[:count] {
			if err != nil {
				unreadable = append(unreadable, err.Error())
			}
		}
		if _, err := w.Write(spool.BytesOf(block[:count*size])); err != nil {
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

func renderFile[T byte | uint16](dst []T, path string, e *data.Encoding) error {
	picture, turn, err := Load(path)
	if err != nil {
		return err
	}
	if ^T(0) == data.White8 && pixels.IsDeep(picture, e) {
		return errDeep
	}
	if err := pixels.Render(dst, picture, turn, e); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
