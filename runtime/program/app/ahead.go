package app

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"sync"

	"kiln/runtime/data"
)

// parcel is samples that pass between goroutines together, since waking one costs more than predicting a row.
type parcel struct {
	samples []data.Sample
	values  []float32 // of them all
}

// A parcel is full at either limit.
const parcelSamples, parcelValues = 256, 64 << 10

var parcels = sync.Pool{New: func() any { return new(parcel) }}

func (p *parcel) add(sample data.Sample) (isFull bool) {
	start := len(p.values)
	p.values = append(p.values, sample.Values...)
	sample.Values = p.values[start:]
	p.samples = append(p.samples, sample)
	return len(p.samples) >= parcelSamples || len(p.values) >= parcelValues
}

// readAhead yields the samples of each file, in order, and reads several at once, since decoding a photograph
// takes longer than classifying it. A file that cannot be read ends in a sample that holds the error. The values are reused.
func (r *reader) readAhead(inputs []input, ahead int) iter.Seq[data.Sample] {
	return func(yield func(data.Sample) bool) {
		ctx, stop := context.WithCancel(context.Background())
		defer stop()
		files := make(chan chan *parcel, ahead)
		go r.startEach(ctx, inputs, files)
		for file := range files {
			for p := range file {
				for _, sample := range p.samples {
					if !yield(sample) {
						return
					}
				}
				p.samples, p.values = p.samples[:0], p.values[:0]
				parcels.Put(p)
			}
		}
	}
}

func (r *reader) startEach(ctx context.Context, inputs []input, files chan<- chan *parcel) {
	const parcelsAhead = 2
	defer close(files)
	for _, in := range inputs {
		file := make(chan *parcel, parcelsAhead)
		if send(ctx, files, file) != nil {
			return
		}
		go r.pass(ctx, in, file)
	}
}

// pass sends on those of a file's samples that are in its shard.
func (r *reader) pass(ctx context.Context, in input, file chan<- *parcel) {
	defer close(file)
	isStream := in.name == standardInput // of which each shard has its own
	count, p := 0, parcels.Get().(*parcel)
	err := r.read(&in, func(sample data.Sample) (err error) {
		isOwn := in.shard.Holds(count)
		// A table gives a blank for another shard's row. Any other sample shows every shard at once that this is no table.
		if sample.Kept = cmp.Or(sample.Kept, in.kept); r.limits.Keep.Any() && sample.Kept == nil && (isOwn || sample.Name != "") {
			return fmt.Errorf("%s: this is not a table, so it has no columns to keep", in.name)
		}
		if count++; !isOwn {
			return nil
		}
		if p.add(sample) {
			err, p = send(ctx, file, p), parcels.Get().(*parcel)
		}
		return err
	})
	// A file that gives no sample belongs to the shard of its first. One that breaks off leaves every shard's part incomplete.
	switch {
	case err == nil, count == 0 && !in.shard.Holds(0) && !isStream:
	case in.isRow:
		p.add(data.Sample{Name: in.name, Kept: in.kept, Err: err})
	default:
		p.add(data.Sample{Name: in.name, Err: fileError{err}})
	}
	_ = send(ctx, file, p) // which fails only if the run is over
}

func send[T any](ctx context.Context, to chan<- T, value T) error {
	select {
	case to <- value:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
