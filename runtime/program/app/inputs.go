package app

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"

	"kiln/runtime/data"
	"kiln/runtime/data/source"
)

const (
	standardInput = "-"
	valuesAhead   = 4096 // of each file
)

// input is a file that is being read.
type input struct {
	samples chan sample
	err     error // set before samples is closed
}

type sample struct {
	name   string
	values []float32
}

// readAhead returns the files under paths in order, and reads several at once,
// since decoding a photograph takes longer than classifying it.
func (s *session) readAhead(ctx context.Context, paths []string, encoding *data.Encoding, ahead int) <-chan *input {
	inputs := make(chan *input, ahead)
	start := func(read func(*input) error) {
		in := &input{samples: make(chan sample, max(1, valuesAhead/encoding.Size()))}
		if send(ctx, inputs, in) == nil {
			go func() {
				in.err = read(in)
				close(in.samples)
			}()
		}
	}
	go func() {
		defer close(inputs)
		for _, path := range paths {
			if path == standardInput {
				start(func(in *input) error { return in.read(ctx, s.stdin, "stdin", encoding) })
				continue
			}
			files, err := source.Files(path)
			if err != nil {
				start(func(*input) error { return err })
				continue
			}
			for _, file := range files {
				start(func(in *input) error { return in.readFile(ctx, file, encoding) })
			}
		}
	}()
	return inputs
}

func (in *input) readFile(ctx context.Context, path string, encoding *data.Encoding) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(in.read(ctx, file, path, encoding), file.Close())
}

func (in *input) read(ctx context.Context, r io.Reader, name string, encoding *data.Encoding) error {
	return source.Read(r, name, encoding, data.Limits{}, func(name string, values []float32) error {
		return send(ctx, in.samples, sample{name, slices.Clone(values)})
	})
}

func send[T any](ctx context.Context, to chan<- T, value T) error {
	select {
	case to <- value:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
