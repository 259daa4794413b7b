package model

import (
	"errors"
	"sync"
	"sync/atomic"

	"kiln/runtime/engine"
	"kiln/runtime/weights"
)

// Sizes returns the network at each size of input that it takes, itself first.
func (n Network) Sizes() []Network { return append([]Network{n}, n.OtherSizes...) }

// Sizes returns the model at each size of input that it takes, itself first.
func (m *Model) Sizes() []*Model { return m.sizes }

// AddSize makes the model take inputs of another's size, and pass them to that one.
func (m *Model) AddSize(other *Model) {
	m.sizes, m.inputsBySize = append(m.sizes, other), append(m.inputsBySize, other.about.Inputs)
	m.encoding.OtherSizes = append(m.encoding.OtherSizes, other.encoding)
}

var errNoKernels = errors.New("this build has no kernels that this processor runs; add generic to --targets")

// tensorsBySize checks that the tensors are those of all the sizes together, and returns each size's.
func (n Network) tensorsBySize(tensors weights.Tensors) ([]weights.Tensors, error) {
	if len(engine.Supported(n.Programs)) == 0 {
		return nil, errNoKernels
	}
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
