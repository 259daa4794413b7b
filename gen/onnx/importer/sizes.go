package importer

import (
	"maps"
	"slices"
	"strconv"

	"kiln/runtime/weights"
	"kiln/spec"
)

// addSize makes a network another size of the first. Its layers share the
// tensors that are equal, and one whose own differ, as anchors do, gets another name.
func addSize(first *spec.Network, tensors weights.Tensors, next *spec.Network, own weights.Tensors) {
	next.Name, next.Classes, next.Loss, next.Data = first.Name, first.Classes, first.Loss, first.Data
	first.OtherSizes = append(first.OtherSizes, next)
	taken := namespace{}
	for _, l := range first.AllLayers() {
		taken[l.Name] = 1
	}
	for _, input := range first.Inputs {
		taken[input.Name] = 1
	}
	for _, l := range next.Layers {
		values := map[spec.Role]weights.Tensor{}
		for _, p := range l.Parameters() {
			values[p.Role] = own[p.Name]
		}
		if slices.ContainsFunc(slices.Collect(maps.Keys(values)), func(role spec.Role) bool {
			shared, found := tensors[l.ParameterName(role)]
			return found && (!slices.Equal(shared.Shape, values[role].Shape) || !slices.Equal(shared.Data, values[role].Data))
		}) {
			l.Name = taken.claim(l.Name + "_size" + strconv.Itoa(len(first.Sizes())))
		}
		for role, t := range values {
			tensors[l.ParameterName(role)] = t
		}
	}
}
