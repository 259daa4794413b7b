// Package dataset tells the runtime what a spec says about its data.
package dataset

import (
	"cmp"
	"slices"

	"kiln/runtime/data"
	"kiln/spec"
)

// Options returns the options with which a network's data is read.
func Options(net *spec.Network) data.Options {
	d := net.Data
	o := data.Options{
		Shape: net.Input().Shape, ChannelsLast: net.Input().ChannelsLast,
		Outputs: net.Output().Shape.Size(), Loss: string(net.Loss), Activation: net.Output().Activation.Name,
		Classes: net.Classes,

		Task: data.Task(d.Task), Targets: d.Targets, Header: d.Header, Decimal: d.Decimal,
		Scale: d.Scale, ScaleTargets: d.ScaleTarget,
		Resize: data.Resize(d.Resize), Invert: d.Invert, Augment: data.Augment(d.Augment),
		BGR: d.BGR, ByteRange: d.ByteRange, ScalesBytes: ScalesBytes(*net.Input()) || net.Input().Type.Whole(),
	}
	for _, in := range net.Inputs {
		o.Inputs = append(o.Inputs, InputPort(in))
	}
	if shape := net.Output().Shape; shape.Size() > shape[0] {
		o.MapShape = shape
	}
	for _, c := range d.Columns {
		o.Columns = append(o.Columns, data.Column{Name: c.Name, Kind: data.ColumnKind(c.Kind), Slots: c.Slots})
	}
	return o
}

// InputPort returns an input as its callers see it.
func InputPort(in *spec.Input) data.Port {
	port := Port(in.Port, in.CallDims())
	port.Tokens = in.Tokens
	return port
}

// Port returns a port whose tensors have some dims.
func Port(p spec.Port, dims []int) data.Port {
	return data.Port{Name: p.Name, Type: cmp.Or(data.Type(p.Type), data.Float32), Dims: dims}
}

// ScalesBytes reports whether an input's std shows that it takes values up to
// 255: it would leave next to nothing of those from 0 to 1.
func ScalesBytes(input spec.Input) bool { return input.Std != nil && slices.Min(input.Std) >= 16 }
