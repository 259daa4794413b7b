package diagram

import (
	"encoding/xml"
	"slices"
	"testing"

	"kiln/gen/check/randomspec"
	"kiln/spec"
)

type parts struct {
	Edges []struct{} `xml:"path"`
	Texts []string   `xml:"g>text"`
}

func draw(t *testing.T, net *spec.Network) (drawn parts) {
	t.Helper()
	text, err := SVG(net)
	if err != nil {
		t.Fatal(err)
	}
	if err := xml.Unmarshal(text, &drawn); err != nil {
		t.Fatal(err)
	}
	return drawn
}

func TestEveryPortOfAGraphIsDrawnAndJoined(t *testing.T) {
	for seed := range uint64(30) {
		net := randomspec.Graph(seed)
		drawn, edges := draw(t, net), len(net.Outputs)
		for _, l := range net.Layers {
			for i, from := range l.From {
				if slices.Index(l.From, from) == i {
					edges++
				}
			}
		}
		last := []string{net.Inputs[len(net.Inputs)-1].Name, net.Outputs[len(net.Outputs)-1].Name}
		if len(drawn.Edges) != edges || !slices.Contains(drawn.Texts, last[0]) || !slices.Contains(drawn.Texts, last[1]) {
			t.Errorf("seed %d: %d edges and %q; want %d, and %q among them", seed, len(drawn.Edges), drawn.Texts, edges, last)
		}
	}
}

func TestADiagramHasEveryLayerAndEdgeAndKeepsNamesAsText(t *testing.T) {
	const name = `</text><script>alert("x")</script>&`
	net, err := spec.Parse("net.yaml", []byte(`
name: net
input: {shape: [4, 8, 8]}
layers:
  - conv: {name: '`+name+`', filters: 4, kernel: [3, 1], padding: same, groups: 2, activation: relu}
  - add: {from: [input, '`+name+`']}
  - maxpool: {kernel: 2}
`))
	if err != nil {
		t.Fatal(err)
	}
	drawn := draw(t, net)
	if len(drawn.Edges) != 4 {
		t.Errorf("%d edges, want 4", len(drawn.Edges))
	}
	for _, want := range []string{name, "conv · 3×1 · 2 groups · relu", "28 parameters", "maxpool · 2×2 · stride 2×2", "[4, 4, 4]"} {
		if !slices.Contains(drawn.Texts, want) {
			t.Errorf("%q is not among %q", want, drawn.Texts)
		}
	}
}

func TestOnlyOverlappingSkipsTakeLanesOfTheirOwn(t *testing.T) {
	for lanes, readers := range [][][]int{
		{{1}, {2}, nil},
		{{1, 2}, {2}, {3, 4}, {4}, nil},
		{{1, 2}, {2, 3}, {3}, nil},
	} {
		var d drawing
		if d.connect(readers); d.Left != 2*margin+lanes*laneWidth {
			t.Errorf("%v: boxes start at %d, want room for %d lanes", readers, d.Left, lanes)
		}
	}
}
