package diagram

import (
	"encoding/xml"
	"slices"
	"testing"

	"kiln/spec"
)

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
	text, err := SVG(net)
	if err != nil {
		t.Fatal(err)
	}
	var drawn struct {
		Edges []struct{} `xml:"path"`
		Texts []string   `xml:"g>text"`
	}
	if err := xml.Unmarshal(text, &drawn); err != nil {
		t.Fatal(err)
	}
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
