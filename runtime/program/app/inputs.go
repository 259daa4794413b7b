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

// reader reads the files to predict.
type reader struct {
	encoding *data.Encoding
	limits   data.Limits
	stdin    io.Reader
}

// fileError is the fault of a whole file, and not of one row.
type fileError struct{ error }

// readAhead returns the samples of each file under paths, in order, and reads
// several at once, since decoding a photograph takes longer than classifying
// it. A file that cannot be read ends in a sample that holds the error.
func (r *reader) readAhead(ctx context.Context, paths []string, ahead int) <-chan chan data.Sample {
	files := make(chan chan data.Sample, ahead)
	start := func(name string, read func(name string, yield func(data.Sample) error) error) {
		samples := make(chan data.Sample, max(1, valuesAhead/r.encoding.Size()))
		if send(ctx, files, samples) != nil {
			return
		}
		go func() {
			defer close(samples)
			err := read(name, func(sample data.Sample) error {
				sample.Values = slices.Clone(sample.Values)
				return send(ctx, samples, sample)
			})
			if err != nil {
				_ = send(ctx, samples, data.Sample{Name: name, Err: fileError{err}}) // it fails only if the run is over
			}
		}()
	}
	go func() {
		defer close(files)
		for _, path := range paths {
			if path == standardInput {
				start("stdin", r.readStandardInput)
				continue
			}
			names, err := source.Files(path)
			if err != nil {
				start(path, func(string, func(data.Sample) error) error { return err })
				continue
			}
			for _, name := range names {
				start(name, r.readFile)
			}
		}
	}()
	return files
}

func (r *reader) readStandardInput(name string, yield func(data.Sample) error) error {
	return source.Read(r.stdin, name, r.encoding, r.limits, yield)
}

func (r *reader) readFile(path string, yield func(data.Sample) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(source.Read(file, path, r.encoding, r.limits, yield), file.Close())
}

func send[T any](ctx context.Context, to chan<- T, value T) error {
	select {
	case to <- value:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
