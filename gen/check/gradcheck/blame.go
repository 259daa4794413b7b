package gradcheck

import (
	"slices"

	"kiln/gen/check/oracle"
	"kiln/spec"
)

// blame finds the layer whose backward pass is wrong. A fault spoils every gradient that
// flows through it, and may lie in a layer that has no tensor of its own. So the network is
// cut short after one layer or another: the first cut that still fails ends in the culprit.
// It returns nil if the fault needs more of the network than that to show.
func blame(net *spec.Network, report *Report, check func(*spec.Network) (*Report, error)) (*spec.Layer, error) {
	suspects := suspectsOf(net, report)
	for _, l := range suspects {
		if l == net.Output() && len(net.TrainedOutputs()) == 1 {
			return l, nil
		}
		part, err := check(upTo(net, l))
		if err != nil {
			return nil, err
		}
		if part.count(Wrong) > 0 {
			return l, nil
		}
	}
	return nil, nil
}

// suspectsOf returns the last layer with a wrong gradient, and those after it as far as the next that is right.
func suspectsOf(net *spec.Network, report *Report) []*spec.Layer {
	var last *spec.Layer
	right, reached := map[*spec.Layer]bool{}, oracle.Reached(net)
	for _, row := range report.Rows {
		if row.Verdict == Wrong {
			last = row.Layer
		}
		right[row.Layer] = right[row.Layer] || row.Verdict == Agrees
	}
	var suspects []*spec.Layer
	open := map[*spec.Layer]bool{last: true}
	for _, l := range net.Layers {
		if l == last || reached[l] && slices.ContainsFunc(l.From, func(from *spec.Layer) bool { return open[from] }) {
			suspects, open[l] = append(suspects, l), l == last || !right[l]
		}
	}
	return suspects
}

// upTo returns the part of a network that a layer needs, ending in that layer.
func upTo(net *spec.Network, end *spec.Layer) *spec.Network {
	part := net.EndingIn(end)
	part.Loss, part.Classes = spec.MSE, nil
	return part
}
