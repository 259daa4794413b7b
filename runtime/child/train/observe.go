package train

import (
	"math"
	"strings"

	"kiln/runtime/weights"
)

const (
	gradientSteps = 8  // of each epoch are looked at
	tinyNetwork   = 16 // parameters at most; the weights of one are reported
)

// gradientSizes sums each layer's squared gradients over some steps.
type gradientSizes struct {
	Squares map[string]float64
	Steps   int
}

func (r *run) observeGradients() {
	if (r.Steps-1)%r.batches%max(1, r.batches/gradientSteps) != 0 {
		return
	}
	if r.Gradients.Squares == nil {
		r.Gradients.Squares = map[string]float64{}
	}
	for name, gradient := range r.trainer.Gradients() {
		sum := 0.0
		for _, value := range gradient.Data {
			sum += float64(value) * float64(value)
		}
		r.Gradients.Squares[layerOf(name)] += sum
	}
	r.Gradients.Steps++
}

func (r *run) observeEpoch(epoch *Epoch) {
	epoch.Gradients = map[string]float64{}
	for layer, squares := range r.Gradients.Squares {
		epoch.Gradients[layer] = math.Sqrt(squares / float64(r.Gradients.Steps))
	}
	if r.tiny {
		epoch.Weights = r.trainer.Weights()
	}
}

func ifTiny(tensors weights.Tensors) weights.Tensors {
	count := 0
	for _, tensor := range tensors {
		count += len(tensor.Data)
	}
	if count > tinyNetwork {
		return nil
	}
	return tensors
}

// layerOf takes the role off a tensor's name.
func layerOf(tensor string) string { return tensor[:strings.LastIndexByte(tensor, '.')] }
