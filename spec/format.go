package spec

import (
	"bytes"
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// Format writes a network as flat YAML, leaving defaults out.
//
// The network need not have come from Parse. A layer needs its Kind, the options of that kind,
// and From unless it reads the layer before; one whose options give its Shape needs that.
// Inputs must be filled in after a layer that changes the rank, other than flatten, reshape, embedding,
// first, last and the global pools. Where it is, uneven padding that amounts to same is written so.
func Format(n *Network) []byte {
	n = cmp.Or(n.Member, n)
	var roots []*yaml.Node
	for _, size := range n.Sizes() {
		roots = append(roots, writeOptions(fileOptions, &file{Network: *size}))
	}
	if slices.ContainsFunc(roots, func(root *yaml.Node) bool { return !sameOutline(roots[0], root) }) {
		// Only outputs can be a default at one size alone, and the root cannot be per_size.
		options := slices.Clone(fileOptions)
		options[slices.IndexFunc(options, func(o option[file]) bool { return o.key == outputsOption.key })].explicit = true
		for i, size := range n.Sizes() {
			roots[i] = writeOptions(options, &file{Network: *size})
		}
	}
	root := mergeSizes(roots)
	for i := 1; i < len(root.Content); i += 2 {
		if root.Content[i-1].Value != "layers" {
			arrange(root.Content[i])
		}
	}
	return Encode(root)
}

// Encode writes a spec's YAML nodes as text, indented as [Format] indents them.
func Encode(root *yaml.Node) []byte {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(root); err != nil {
		panic(err) // the nodes are our own, and a buffer takes every write
	}
	return out.Bytes()
}

// names returns what each layer and input is called. A layer without a name has its default.
func (n *Network) names() map[*Layer]string {
	names, counts := map[*Layer]string{}, map[string]int{}
	for _, in := range n.Inputs {
		names[in.Layer] = cmp.Or(in.Name, inputName)
	}
	for _, l := range n.Layers {
		counts[l.Word()]++
		names[l] = cmp.Or(l.Name, l.Word()+strconv.Itoa(counts[l.Word()]))
	}
	return names
}

func writeLayers(n *Network) *yaml.Node {
	list, previous := &yaml.Node{Kind: yaml.SequenceNode}, n.Input().Layer
	names, ranks, counts := n.names(), map[*Layer]int{previous: len(n.Input().Shape)}, map[string]int{}
	for _, l := range n.Layers {
		d := draft{Layer: *l, placement: placement{repeat: 1, present: true}, target: l.Shape}
		word := l.Word()
		if counts[word]++; d.Name == word+strconv.Itoa(counts[word]) {
			d.Name = ""
		}
		inputRank := ranks[previous]
		if len(l.From) > 1 || len(l.From) == 1 && l.From[0] != previous {
			inputRank = ranks[l.From[0]]
			for _, each := range l.From {
				d.from = append(d.from, names[each])
			}
		}
		if len(l.Inputs) > 0 {
			inputRank = len(l.Inputs[0])
		}
		ranks[l] = l.rank(inputRank)
		d.unresolve(inputRank)
		entry := taggedNode(word, writeOptions(withCommonOptions(define(word).options), &d))
		if entry.Kind == yaml.MappingNode {
			arrange(entry.Content[1])
		}
		list.Content, previous = append(list.Content, entry), l
	}
	return list
}

// rank returns the length of the layer's Shape, which may not be filled in.
func (l *Layer) rank(inputRank int) int {
	switch {
	case l.Kind == Reshape:
		return len(l.Shape)
	case slices.Contains(flatKinds, l.Kind):
		return 1
	case l.Kind == Embedding:
		return inputRank + 1
	}
	return inputRank
}

// unresolve sets the options that the checked layer came from.
func (d *draft) unresolve(inputRank int) {
	if len(d.Shape) > 0 {
		d.width = d.Shape[0]
	}
	if d.Kind == Identity {
		d.function, d.Activation = d.Activation, Activation{}
	}
	switch {
	case d.Kind == Split:
		d.parts, d.part = d.Inputs[0][d.Axis]/d.Range.Count(), d.Range.Start/d.Range.Count()
	case d.Kind == Resize && d.Sampling.Scale == nil:
		d.target = d.Shape[1:]
	case d.Kind == Resize:
		d.target = nil
	}
	d.Groups, d.Border = max(d.Groups, 1), cmp.Or(d.Border, Zeros)
	d.unfill()
	d.unslide(min(max(inputRank-1, 1), 2))
}

// arrange puts on one line whatever fits there, and returns about how long that line would be.
func arrange(node *yaml.Node) int {
	const lineLength = 120
	length, onlyScalars := len(node.Value), true
	for _, child := range node.Content {
		length += arrange(child) + 2
		onlyScalars = onlyScalars && child.Kind == yaml.ScalarNode
	}
	if node.Kind != yaml.ScalarNode && (length <= lineLength || onlyScalars && node.Kind == yaml.SequenceNode) {
		node.Style = yaml.FlowStyle
	}
	return length
}

func plainNode(word string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: word} }

var (
	plainText = regexp.MustCompile(`^[\pL_/][\pL\pN_./-]*( [\pL\pN_./-]+)*$`)
	notText   = regexp.MustCompile(`^(?i:y|n|yes|no|on|off|true|false|null)$`)
)

// textNode quotes whatever a reader of YAML 1.1 or 1.2 might take for anything but text.
func textNode(s string) *yaml.Node {
	node := plainNode(strings.ToValidUTF8(s, "\uFFFD"))
	if !plainText.MatchString(s) || notText.MatchString(s) {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

func numberNode(x float64) *yaml.Node {
	if math.IsInf(x, 0) {
		return plainNode(map[bool]string{false: ".inf", true: "-.inf"}[x < 0])
	}
	if x == 0 {
		return plainNode("0") // never -0
	}
	digits := strconv.FormatFloat(x, 'g', -1, 64)
	if !strings.Contains(digits, ".") {
		digits = strings.Replace(digits, "e", ".0e", 1) // YAML 1.1 takes 1e-05 for text
	}
	return plainNode(digits)
}

// taggedNode is a word with its options, or the bare word if there are none.
func taggedNode(word string, options *yaml.Node) *yaml.Node {
	if len(options.Content) == 0 {
		return plainNode(word)
	}
	return &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{plainNode(word), options}}
}
