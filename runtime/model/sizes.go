package model

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"kiln/runtime/engine"
	"kiln/runtime/weights"
)

// Sizes returns the network at each size of input that it takes, itself first.
func (n Network) Sizes() []Network { return append([]Network{n}, n.OtherSizes...) }

// Sizes returns the model at each size of input that it takes, itself first.
func (m *Model) Sizes() []*Model { return m.sizes }

// SizeForPicture returns the model at the size whose proportions are nearest to a
// picture's. Among equals it is the one nearest in area.
func (m *Model) SizeForPicture(width, height int) *Model {
	ratio := func(a, b float64) float64 { return math.Max(a/b, b/a) }
	w, h := float64(width), float64(height)
	best, leastSkew, leastZoom := m, math.Inf(1), math.Inf(1)
	for _, size := range m.sizes {
		g := size.encoding.Geometry()
		skew, zoom := ratio(float64(g.Width)/float64(g.Height), w/h), ratio(float64(g.Width*g.Height), w*h)
		if skew < leastSkew || skew == leastSkew && zoom < leastZoom {
			best, leastSkew, leastZoom = size, skew, zoom
		}
	}
	return best
}

// sizeTaking returns the model at the size that the inputs have.
func (m *Model) sizeTaking(inputs []Extent) (*Model, error) {
	farthest := 0 // the input at which the sizes that fit longest stop fitting
	for _, size := range m.sizes {
		fitting := size.countFitting(inputs)
		if fitting == len(inputs) {
			return size, nil
		}
		farthest = max(farthest, fitting)
	}
	var wanted []string
	for _, size := range m.sizes {
		if text := size.about.Inputs[farthest].ShapeText(); size.countFitting(inputs) == farthest && !slices.Contains(wanted, text) {
			wanted = append(wanted, text)
		}
	}
	return nil, fmt.Errorf("input %q has the shape %s, but the network takes %s",
		m.about.Inputs[farthest].Name, shapeText(slices.Clone(inputs[farthest].Shape)), strings.Join(wanted, " or "))
}

// countFitting returns how many inputs in a row, from the first, have their ports' shapes.
func (m *Model) countFitting(inputs []Extent) int {
	for i, input := range inputs {
		if !m.about.Inputs[i].takes(input.Shape) {
			return i
		}
	}
	return len(inputs)
}

// tensorsBySize checks that the tensors are those of all the sizes together, and returns each size's.
func (n Network) tensorsBySize(tensors weights.Tensors) ([]weights.Tensors, error) {
	if n.OtherSizes == nil {
		return []weights.Tensors{tensors}, nil
	}
	var bySize []weights.Tensors
	shapes := map[string][]int{}
	for _, size := range n.Sizes() {
		own := weights.Tensors{}
		for _, b := range size.Programs[0].Bindings {
			if b.Role == engine.Parameter {
				own[b.Name], shapes[b.Name] = tensors[b.Name], b.Shape
			}
		}
		bySize = append(bySize, own)
	}
	return bySize, tensors.Match(shapes)
}

// lazyEngine takes its memory when it is first used.
type lazyEngine struct {
	isa     string
	start   func() (*engine.Predictor, error)
	started atomic.Pointer[engine.Predictor]
}

func newLazyEngine(programs []*engine.Program, tensors weights.Tensors, options engine.Options, isa string) *lazyEngine {
	e := &lazyEngine{isa: isa}
	e.start = sync.OnceValues(func() (*engine.Predictor, error) {
		predictor, err := engine.NewPredictor(programs, tensors, options)
		e.started.Store(predictor)
		return predictor, err
	})
	return e
}

func (e *lazyEngine) Forward(dst, src []float32) error {
	predictor, err := e.start()
	if err != nil {
		return err
	}
	return predictor.Forward(dst, src)
}

func (e *lazyEngine) ISA() string { return e.isa }

func (e *lazyEngine) Close() {
	if predictor := e.started.Load(); predictor != nil {
		predictor.Close()
	}
}
