// Package weights reads and writes safetensors files.
package weights

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// Tensor is an array of values in row-major order.
type Tensor struct {
	Shape []int
	Data  []float32
	Int8  bool // the values are whole numbers from -128 to 127, stored in a byte each

	stored   []byte // in place of Data, from Borrow
	storedAs string
	mapped   []byte // the file in which the values may lie, if the system can read that again
}

// pieceValues is enough for a piece to be worth a call to the system.
const pieceValues = 1 << 19

// Finite reports whether the tensor holds no NaN and no infinity.
func (t Tensor) Finite() bool {
	const exponent = 0x7f800000
	for _, piece := range t.Pieces(pieceValues) {
		for _, value := range piece {
			if math.Float32bits(value)&exponent == exponent {
				return false
			}
		}
	}
	return true
}

// Tensors holds tensors by name.
type Tensors map[string]Tensor

// Names returns the tensors' names in order.
func (t Tensors) Names() []string { return slices.Sorted(maps.Keys(t)) }

// Match returns an error that lists every tensor that is missing, has another
// shape than the one wanted, or is not wanted at all.
func (t Tensors) Match(want map[string][]int) error {
	var faults []string
	for _, name := range slices.Sorted(maps.Keys(want)) {
		switch tensor, ok := t[name]; {
		case !ok:
			faults = append(faults, fmt.Sprintf("%q is missing", name))
		case !slices.Equal(tensor.Shape, want[name]):
			faults = append(faults, fmt.Sprintf("%q has shape %v, not %v", name, tensor.Shape, want[name]))
		}
	}
	for _, name := range t.Names() {
		if _, ok := want[name]; !ok {
			faults = append(faults, fmt.Sprintf("%q belongs to no layer", name))
		}
	}
	if faults == nil {
		return nil
	}
	return fmt.Errorf("the weights do not fit the network: %s", strings.Join(faults, "; "))
}

// File is the content of a weights file.
type File struct {
	Tensors  Tensors
	Metadata map[string]string
	Deferred map[string]Deferred // more tensors to write; reading gives none
}

// Deferred is a float32 tensor that is fetched only as it is written, so that
// a large network's are never all copied at once.
type Deferred struct {
	Shape []int
	// Fetch returns the values, in the given slice if they fit.
	Fetch func(spare []float32) []float32
}
