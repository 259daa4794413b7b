package importer

import (
	"cmp"
	"slices"

	"kiln/gen/onnx/tensor"
	"kiln/spec"
)

// The order of the channels is free to choose between two layers that mix
// them, since the weights of each can take any. These passes choose it so that
// shuffles vanish, and what is left to copy are runs of neighbouring channels.

// mixesChannels reports whether each channel of the result is a weighted sum of all the input's.
func (l *layer) mixesChannels() bool {
	return l.Kind == spec.Dense || l.Kind == spec.Conv && l.Groups == 1
}

// keepsChannels reports whether the layer works on its input's channels alike, whatever their order.
func (l *layer) keepsChannels() bool {
	return l.Kind == spec.Conv && l.Groups > 1 && l.Groups == l.Shape[0] && l.Groups == l.from[0].Shape[0] || slices.Contains([]spec.Kind{
		spec.Identity, spec.Scale, spec.PReLU, spec.BatchNorm, spec.Pad, spec.Upsample, spec.Resize,
		spec.MaxPool, spec.AvgPool, spec.GlobalMaxPool, spec.GlobalAvgPool,
	}, l.Kind)
}

// routesChannels reports whether the layer only picks or joins channels.
func (l *layer) routesChannels() bool {
	return l.Axis == 0 && (l.Kind == spec.Concat || l.Kind == spec.Slice || l.Indices != nil)
}

// reorder makes the layer's channel i what was its channel order[i].
func (l *layer) reorder(order []int) {
	for role, t := range l.tensors {
		l.tensors[role] = t.Reshape(len(order), len(t.Data)/len(order)).Take(0, order)
	}
}

// reorderInput suits a layer that mixes channels to an input that was reordered.
func (l *layer) reorderInput(order []int) {
	weight := l.tensors[spec.Weight]
	l.tensors[spec.Weight] = weight.Reshape(l.Shape[0], len(order), len(weight.Data)/l.Shape[0]/len(order)).Take(1, order)
}

// chainTo lists the layers from the last that mixes channels up to l, if nothing else reads them.
func chainTo(l *layer, readers map[*layer][]*layer) []*layer {
	chain := []*layer{l}
	for l.keepsChannels() && len(readers[l.from[0]]) == 1 {
		l = l.from[0]
		chain = append(chain, l)
	}
	if !l.mixesChannels() {
		return nil
	}
	slices.Reverse(chain)
	return chain
}

// absorbPermutations has the weights before a shuffle give its order.
func (b *builder) absorbPermutations() {
	readers := b.readers()
	b.rewrite(func(l *layer) *layer {
		if l.Kind != spec.Gather || !l.routesChannels() || len(readers[l.from[0]]) > 1 || !isPermutation(l.Indices, l.from[0].Shape[0]) {
			return nil
		}
		chain := chainTo(l.from[0], readers)
		if chain == nil {
			return nil
		}
		for _, each := range chain {
			each.reorder(l.Indices)
		}
		readers[l.from[0]] = readers[l]
		return l.from[0]
	})
}

func isPermutation(picks []int, among int) bool {
	return len(picks) == among && slices.Equal(slices.Sorted(slices.Values(picks)), tensor.Range(0, among))
}

// channel is one of a layer's.
type channel struct {
	layer *layer
	index int
}

// routing is what routeChannels knows.
type routing struct {
	readers map[*layer][]*layer
	free    map[*layer]bool      // its readers can take its channels in any order
	origins map[*layer][]channel // where a layer that routes channels has each from
	tangled map[*layer]bool      // it routes channels that were shuffled, or picked with gaps
	orders  map[*layer][]int     // the old channel at each place of a reordered layer
}

// routeChannels rebuilds each tangle of shuffles, slices and joins that weights read as one join of slices.
func (b *builder) routeChannels() {
	r := routing{b.readers(), map[*layer]bool{}, map[*layer][]channel{}, map[*layer]bool{}, map[*layer][]int{}}
	for _, l := range slices.Backward(b.layers) {
		r.free[l] = !slices.ContainsFunc(r.readers[l], func(reader *layer) bool {
			return !reader.mixesChannels() && (!r.free[reader] || !reader.keepsChannels() && !reader.routesChannels())
		})
	}
	for _, l := range b.layers {
		if l.routesChannels() {
			r.trace(l)
		}
	}
	r.groupByReader(b.layers)
	b.rewrite(func(l *layer) *layer {
		reordered := slices.ContainsFunc(l.from, func(from *layer) bool { return r.orders[from] != nil })
		switch {
		case l.routesChannels() && (reordered || r.free[l] && r.tangled[l]):
			return r.rebuilt(b, l)
		case reordered && l.mixesChannels():
			l.reorderInput(r.orders[l.from[0]])
		case reordered:
			r.orders[l] = r.orders[l.from[0]]
			l.reorder(r.orders[l])
		}
		return nil
	})
}

func (r *routing) trace(l *layer) {
	var all []channel
	for _, from := range l.from {
		all, r.tangled[l] = append(all, r.origins[from]...), r.tangled[l] || r.tangled[from]
		for i := 0; !from.routesChannels() && i < from.Shape[0]; i++ {
			all = append(all, channel{from, i})
		}
	}
	switch l.Kind {
	case spec.Gather:
		all, r.tangled[l] = tensor.Pick(all, l.Indices), true
	case spec.Slice:
		all, r.tangled[l] = tensor.Pick(all, sliced(len(all), l.Range.Start, l.Range.Stop, l.Range.Step)), r.tangled[l] || l.Range.Step > 1
	}
	r.origins[l] = all
}

// groupByReader has each layer that feeds a tangle give together the channels that go to the same place.
func (r *routing) groupByReader(layers []*layer) {
	destinations, feeds := map[channel][]int{}, map[*layer]bool{}
	for i, l := range layers {
		if r.tangled[l] && slices.ContainsFunc(r.readers[l], func(reader *layer) bool { return !reader.routesChannels() }) {
			for _, c := range r.origins[l] {
				destinations[c], feeds[c.layer] = append(destinations[c], i), true
			}
		}
	}
	for _, l := range layers {
		if chain := chainTo(l, r.readers); feeds[l] && r.free[l] && chain != nil && r.orders[chain[0]] == nil {
			order := tensor.Range(0, l.Shape[0])
			slices.SortStableFunc(order, func(a, b int) int { return slices.Compare(destinations[channel{l, a}], destinations[channel{l, b}]) })
			r.orders[chain[0]] = order
			chain[0].reorder(order)
		}
	}
}

// rebuilt joins a layer's channels in the order in which their origins now have them.
func (r *routing) rebuilt(b *builder, l *layer) *layer {
	var sources []*layer
	now, places := slices.Clone(r.origins[l]), map[*layer][]int{}
	for i, c := range now {
		if !slices.Contains(sources, c.layer) {
			sources, places[c.layer] = append(sources, c.layer), inverse(r.orders[c.layer])
		}
		if r.orders[c.layer] != nil {
			now[i].index = places[c.layer][c.index]
		}
	}
	order := tensor.Range(0, len(now))
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(slices.Index(sources, now[a].layer)-slices.Index(sources, now[b].layer), now[a].index-now[b].index)
	})
	picks := map[*layer][]int{}
	for _, c := range tensor.Pick(now, order) {
		picks[c.layer] = append(picks[c.layer], c.index)
	}
	for i, source := range sources {
		sources[i] = b.pick(source, 0, picks[source])
	}
	// The order belongs to this use, and the join may be a source itself. merge removes the copy.
	joined := b.activate(b.concatenate(0, sources), linear(1, 0))
	r.orders[joined] = order
	return joined
}

func inverse(order []int) []int {
	places := make([]int, len(order))
	for place, old := range order {
		places[old] = place
	}
	return places
}

// stridedChannels replaces a gather of channels that no weights took on, if it is a strided view.
func (b *builder) stridedChannels(l *layer) *layer {
	if l.Kind != spec.Gather || !l.routesChannels() {
		return nil
	}
	from := l.from[0]
	if v := whole(from, from.Shape).taken(0, l.Indices); isStrided(v.digits(from.Shape)) {
		return b.strided(v, l.Shape)
	}
	return nil
}
