package arrays

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"kiln/runtime/data"
)

// Dims returns the shape.
func (a *Array) Dims() []int { return a.Shape }

// inputs is what a file has for a network's inputs.
type inputs struct {
	arrays  []*Array       // one for each port; that of the lengths may be nil
	lengths []givenLengths // from arrays that are no port's
	others  []string       // the arrays that nothing reads
}

func (z *npz) inputs(part data.Part, ports []data.Port, limit int64) (in inputs, err error) {
	names, y, _ := z.names(part, ports)
	in.others = z.others(part, append(slices.Clone(names), y))
	for i, name := range names {
		var a *Array
		switch {
		case len(names) == 1 || z.find(name) != nil:
			a, err = z.array(name, limit)
		case !ports[i].OnlyLengths() || !slices.ContainsFunc(in.others, namesLengths) && slices.ContainsFunc(in.others, mayGiveLengths):
			err = fmt.Errorf("there is no array %q, only %s; the network takes one for each of %s", name, data.List(z.list()), data.List(names))
		}
		if in.arrays = append(in.arrays, a); err != nil {
			break
		}
	}
	if err == nil {
		err = in.takeLengths(z, ports, limit)
	}
	if err != nil {
		return inputs{}, errors.Join(err, in.close())
	}
	return in, nil
}

func mayGiveLengths(name string) bool {
	return strings.Contains(strings.ToLower(name), "len") || isMaskName(name)
}

func (in *inputs) close() (err error) {
	for _, a := range in.arrays {
		err = errors.Join(err, a.Close())
	}
	return err
}

// atPorts returns the arrays in the places of their ports. A lone array comes without one for its lengths.
func (in *inputs) atPorts(ports []data.Port) []*Array {
	if giver := data.LengthsInput(ports); len(in.arrays) == 1 && len(ports) == 2 && giver >= 0 && ports[giver].OnlyLengths() {
		return slices.Insert(slices.Clone(in.arrays), giver, nil)
	}
	return in.arrays
}

// records checks an array for each port, and returns their samples.
func (in *inputs) records(e *data.Encoding) (*data.Records, error) {
	arrays, giver := in.atPorts(e.Inputs), data.LengthsInput(e.Inputs)
	padded := giver >= 0 && e.Inputs[giver].OnlyLengths()
	if len(arrays) != len(e.Inputs) {
		return nil, e.NeedsEveryInput()
	}
	tensors := make([]data.Tensor, len(arrays))
	for i, a := range arrays {
		if a == nil {
			continue
		}
		if err := a.checkFor(&e.Inputs[i]); err != nil {
			return nil, err
		}
		tensors[i] = a
	}
	if padded && arrays[giver] == nil && in.lengths != nil {
		e, tensors[giver] = in.lengths[0].standIn(e, giver)
	}
	records, err := data.NewRecords(e, tensors)
	if err == nil && giver >= 0 {
		err = in.checkAgreement(e.Inputs[giver].Name, records.Lengths)
	}
	for i := 0; err == nil && i < len(arrays); i++ {
		if port := &e.Inputs[i]; !port.OnlyLengths() && (port.Ragged() || port.Type != data.Float32) {
			err = arrays[i].checkSamples(records, i, port)
		}
	}
	return records, err
}

// checkFor leaves tokens, and the numbers of a ragged port, until the samples are known.
func (a *Array) checkFor(port *data.Port) error {
	if port.Ragged() && !a.IsText() {
		return nil
	}
	if err := a.checkInput(); err != nil {
		return fmt.Errorf("for %q, %w", port.Name, err)
	}
	if !port.OnlyLengths() {
		return nil
	}
	for i := range data.Size(a.Shape) {
		if err := port.CheckValue(a.Number(i), i); err != nil {
			return fmt.Errorf("sample %d: %w", i, err)
		}
	}
	return nil
}

// checkSamples checks the values within each sample's length.
func (a *Array) checkSamples(records *data.Records, input int, port *data.Port) (err error) {
	if port.Ragged() {
		err = a.sequencesAt(port, records).CheckPadding(fmt.Sprintf("input %q", port.Name))
	}
	for sample := 0; err == nil && sample < records.Samples; sample++ {
		records.EachRun(input, sample, func(first, place, count int) {
			known := 0
			if port.Type == data.Float32 {
				known = a.finiteRun(first, count)
			}
			for i := first + known; err == nil && i < first+count; i++ {
				if v := a.Number(i); !(math.Abs(v) <= math.MaxFloat32) {
					err = fmt.Errorf("input %q is %v at %v; every value within a sample's length must be a finite float32", port.Name, v, a.index(i))
				} else if err = port.CheckValue(v, place+i-first); err != nil {
					err = fmt.Errorf("sample %d: %w", sample, err)
				}
			}
		})
	}
	return err
}
