package arrays

import (
	"errors"
	"fmt"

	"kiln/runtime/data"
)

// Dims returns the shape.
func (a *Array) Dims() []int { return a.Shape }

// inputArrays returns a part's array for each of the network's inputs.
func (z *npz) inputArrays(part data.Part, ports []data.Port, limit int64) ([]*Array, error) {
	names, _, _ := z.names(part, ports)
	var all []*Array
	for _, name := range names {
		if len(names) > 1 && z.find(name) == nil {
			return nil, errors.Join(fmt.Errorf("there is no array %q, only %s; the network takes one for each of %s",
				name, data.List(z.list()), data.List(names)), closeAll(all))
		}
		a, err := z.array(name, limit)
		if err != nil {
			return nil, errors.Join(err, closeAll(all))
		}
		all = append(all, a)
	}
	return all, nil
}

func closeAll(arrays []*Array) (err error) {
	for _, a := range arrays {
		err = errors.Join(err, a.Close())
	}
	return err
}

// recordsOf checks an array for each port, and returns their samples.
func recordsOf(arrays []*Array, e *data.Encoding) (*data.Records, error) {
	if len(arrays) != len(e.Inputs) {
		return nil, e.NeedsEveryInput()
	}
	var tensors []data.Tensor
	for i, a := range arrays {
		if err := a.checkFor(&e.Inputs[i]); err != nil {
			return nil, err
		}
		tensors = append(tensors, a)
	}
	return data.NewRecords(e, tensors)
}

func (a *Array) checkFor(port *data.Port) error {
	if err := a.checkInput(); err != nil {
		return fmt.Errorf("for %q, %w", port.Name, err)
	}
	if port.Type == data.Float32 {
		return nil
	}
	for i := range data.Size(a.Shape) {
		if err := port.CheckValue(a.Number(i), i); err != nil {
			return err
		}
	}
	return nil
}
