package arrays

import (
	"fmt"
	"io"

	"kiln/runtime/data"
	"kiln/runtime/data/internal/spool"
)

// Read yields each sample of an .npz, .npy or IDX file. The array may be one
// sample or many. The slice passed to yield is reused.
func Read(r io.Reader, name string, e *data.Encoding, limits data.Limits, yield func(name string, sample []float32) error) error {
	limit := limits.OrDefault().Bytes
	file, err := spool.Copy(r, limit)
	if err != nil {
		return within(name, err)
	}
	defer func() { _ = file.Close() }()
	a, err := parseInputs(file, limit)
	if err != nil {
		return within(name, err)
	}
	defer func() { _ = a.Close() }()
	shape := a.Shape
	if len(shape) > 0 && data.Size(shape) != e.Size() {
		shape = shape[1:]
	}
	if err := CheckShape(shape, e); err != nil {
		return within(name, err)
	}
	if err := a.checkInput(); err != nil {
		return within(name, err)
	}
	inputs, err := a.Inputs(shape, e, limits)
	if err != nil {
		return within(name, err)
	}
	sample := make([]float32, e.Size())
	for i := range data.Size(a.Shape) / len(sample) {
		inputs.Sample(i, sample)
		if err := yield(fmt.Sprintf("%s[%d]", name, i), sample); err != nil {
			return err
		}
	}
	return nil
}

func parseInputs(file *spool.Spool, limit int64) (*Array, error) {
	if !hasMagic(file.Bytes, zipMagic) {
		return parseLone(file, limit)
	}
	z, err := parseNpz(file.Bytes)
	if err != nil {
		return nil, err
	}
	x, _, found := z.names(data.Test)
	if !found {
		x, _, _ = z.names(data.Training)
	}
	return z.array(x, limit)
}
