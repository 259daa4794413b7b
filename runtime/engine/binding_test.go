package engine

import (
	"slices"
	"testing"
)

func TestBindingsRoundTrip(t *testing.T) {
	channels := [3]Axis{{1, 0}, {1, 0}, {2, 2}}
	for name, c := range map[string]struct {
		binding              Binding
		values, memory, back []float32 // back is nil if it equals values
	}{
		"a ragged last panel": {
			Binding{Shape: []int{3, 2}, Offset: 1, Lanes: 2, Panel: 4, Inner: channels},
			[]float32{1, 2, 3, 4, 5, 6}, []float32{0, 1, 3, 2, 4, 5, 0, 6, 0}, nil,
		},
		"channels moved inside the taps": {
			Binding{Shape: []int{1, 2, 2, 2}, Lanes: 1, Panel: 8, Inner: [3]Axis{{2, 1}, {2, 4}, {2, 2}}},
			[]float32{1, 2, 3, 4, 5, 6, 7, 8}, []float32{1, 5, 2, 6, 3, 7, 4, 8}, nil,
		},
		"merged groups": {
			Binding{Shape: []int{4, 1}, Lanes: 2, Panel: 4, Inner: [3]Axis{{1, 2}, {1, 0}, {1, 0}}, GroupFilters: 1, Merged: 2, GroupStride: 2},
			[]float32{1, 2, 3, 4}, []float32{1, 0, 0, 2, 3, 0, 0, 4}, nil,
		},
		"connections": {
			Binding{Shape: []int{2, 2}, Lanes: 2, Panel: 4, Inner: [3]Axis{{2, 2}, {1, 0}, {1, 0}}, Connections: [][]int{{1}, {0, 1}}},
			[]float32{1, 2, 3, 4}, []float32{0, 3, 2, 4}, []float32{0, 2, 3, 4},
		},
		"a repeated constant": {vector("", Constant, 0, 3), []float32{7}, []float32{7, 7, 7}, []float32{7, 7, 7}},
		"subnormals":          {vector("", Parameter, 0, 3), []float32{1e-40, -1e-45, 2e-38}, []float32{0, 0, 2e-38}, []float32{0, 0, 2e-38}},
	} {
		memory := make([]float32, len(c.memory))
		if c.binding.pack(memory, c.values); !slices.Equal(memory, c.memory) {
			t.Errorf("%s: packed as %v, want %v", name, memory, c.memory)
		}
		if c.back == nil {
			c.back = c.values
		}
		if got := c.binding.Unpack(memory, nil); !slices.Equal(got, c.back) {
			t.Errorf("%s: came back as %v, want %v", name, got, c.back)
		}
	}
}
