package importer

import (
	"bytes"
	"cmp"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"kiln/spec"
)

// repetition is a run of layers that a spec can write as one block, used several times in a row.
type repetition struct {
	first, period, count int
	name                 string // of the use
	input                *layer
}

const blockName = "transformer"

// findRepetition returns the longest one that has attention in it. Its count is 0 if there is none.
func (b *builder) findRepetition() (best repetition) {
	const mostTried = 4 // attention layers before the run, and in a block
	places := map[*layer]int{}
	var marks []int
	for i, l := range b.layers {
		if places[l] = i + 1; l.Kind == spec.Attention {
			marks = append(marks, i)
		}
	}
	for i, mark := range marks[:min(len(marks), mostTried)] {
		for _, next := range marks[i+1 : min(len(marks), i+1+mostTried)] {
			for first := mark; first > max(-1, 2*mark-next); first-- {
				r := repetition{first: first, period: next - mark}
				for r.continues(b.layers, places) {
					r.count++
				}
				if r.count > 1 && r.count*r.period > best.count*best.period {
					best = r
				}
			}
		}
	}
	return best
}

// continues reports whether one more use follows, which has the first's layers, and reads only the one before it. places count from 1.
func (r *repetition) continues(layers []*layer, places map[*layer]int) bool {
	start := r.first + r.count*r.period
	if start+r.period > len(layers) {
		return false
	}
	for k, l := range layers[start:][:r.period] {
		model := layers[r.first+k]
		own, other := l.Layer, model.Layer
		own.Name = other.Name
		if !reflect.DeepEqual(own, other) || !slices.Equal(slices.Sorted(maps.Keys(l.tensors)), slices.Sorted(maps.Keys(model.tensors))) {
			return false
		}
		if !slices.EqualFunc(l.from, model.from, func(from, modelFrom *layer) bool {
			if places[modelFrom] > r.first {
				return places[from]-start == places[modelFrom]-r.first
			}
			r.input = cmp.Or(r.input, modelFrom)
			return modelFrom == r.input && (r.count == 0 || places[from] == start)
		}) {
			return false
		}
	}
	return r.input != nil
}

var numbered = regexp.MustCompile(`^(.+?)\.0\.(.+)$`)

// rename gives the run's layers the names that the block will, unless that would change those of the model's own weights.
func (b *builder) rename(r *repetition) bool {
	body, readers := b.layers[r.first:][:r.period], b.readers()
	inner := make([]string, r.period)
	for k, l := range body {
		if found := numbered.FindStringSubmatch(l.Name); found != nil && found[1] == cmp.Or(r.name, found[1]) && plainName.MatchString(l.Name) {
			r.name, inner[k] = found[1], found[2]
		}
	}
	r.name = cmp.Or(r.name, "layer")
	full := func(i int) string { return r.name + "." + strconv.Itoa(i/r.period) + "." + inner[i%r.period] }
	run := b.layers[r.first:][:r.count*r.period]
	for i, l := range run {
		if len(l.tensors) > 0 && plainName.MatchString(l.Name) && l.Name != full(i) {
			return false
		}
	}
	needsName, taken, counts := make([]bool, r.period), namespace{"input": 1}, map[string]int{}
	for i, l := range run {
		isAdjacent := i+1 < len(run) && len(run[i+1].from) == 1 && slices.Equal(readers[l], run[i+1:i+2])
		needsName[i%r.period] = needsName[i%r.period] || len(l.tensors) > 0 || !isAdjacent
	}
	for k, l := range body {
		if counts[l.Word()]++; needsName[k] {
			inner[k] = taken.claim(cmp.Or(inner[k], role(l, readers), l.Word()+strconv.Itoa(counts[l.Word()])))
		} else {
			inner[k] = ""
		}
	}
	for i, l := range run {
		if l.Name = ""; inner[i%r.period] != "" {
			l.Name = full(i)
		}
	}
	return true
}

// role names a layer that only attention reads.
func role(l *layer, readers map[*layer][]*layer) string {
	if all := readers[l]; len(all) == 1 && all[0].Kind == spec.Attention {
		return []string{"query", "key", "value"}[slices.Index(all[0].from, l)]
	}
	return ""
}

// format writes a network with the run as a block. Names that clash with the block's leave it flat.
func (r repetition) format(network *spec.Network) []byte {
	flat := spec.Format(network)
	var document yaml.Node
	if r.count == 0 || network.OtherSizes != nil || yaml.Unmarshal(flat, &document) != nil {
		return flat
	}
	rolled := r.roll(document.Content[0], network)
	if again, err := spec.Parse(SpecFile, rolled); err != nil || !bytes.Equal(spec.Format(again), flat) {
		return flat
	}
	return rolled
}

func (r repetition) roll(root *yaml.Node, network *spec.Network) []byte {
	at := slices.IndexFunc(root.Content, func(key *yaml.Node) bool { return key.Value == "layers" && key.Column == 1 })
	list := root.Content[at+1]
	body := list.Content[r.first+r.period:][:r.period] // the second use, whose input is the layer before it
	previous := network.Layers[r.first+r.period-1].Name
	for _, entry := range body {
		if entry.Kind != yaml.MappingNode {
			continue
		}
		options := entry.Content[1]
		options.Style = yaml.FlowStyle
		for pair := range slices.Chunk(options.Content, 2) {
			if key, value := pair[0].Value, pair[1]; key == "name" || key == "from" {
				for _, name := range append([]*yaml.Node{value}, value.Content...) {
					if name.Value == previous {
						name.Value = "input"
					}
					name.Value = strings.TrimPrefix(name.Value, r.name+".1.")
				}
			}
		}
	}
	use := mapping("name", word(r.name), "repeat", &yaml.Node{Kind: yaml.ScalarNode, Value: strconv.Itoa(r.count)})
	if use.Style = yaml.FlowStyle; r.first == 0 || network.Layers[r.first-1] != &r.input.Layer {
		use.Content = append(use.Content, word("from"), word(r.input.Name))
	}
	list.Content = slices.Concat(list.Content[:r.first], []*yaml.Node{mapping(blockName, use)}, list.Content[r.first+r.count*r.period:])
	root.Content = slices.Insert(root.Content, at, word("blocks"), mapping(blockName, mapping("layers", &yaml.Node{Kind: yaml.SequenceNode, Content: body})))
	return spec.Encode(root)
}

func word(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

// mapping takes keys, each followed by its node.
func mapping(entries ...any) *yaml.Node {
	node := &yaml.Node{Kind: yaml.MappingNode}
	for pair := range slices.Chunk(entries, 2) {
		node.Content = append(node.Content, word(pair[0].(string)), pair[1].(*yaml.Node))
	}
	return node
}
