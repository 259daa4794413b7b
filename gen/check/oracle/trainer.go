package oracle

import (
	"math"

	"kiln/spec"
)

// Trainer updates weights as PyTorch's optimisers do.
type Trainer struct {
	Weights Tensors // changed in place
	Noise   float64 // as in Options

	// Of the last step: what the loss read, and its derivatives by that.
	Logits, Gradient []float64

	net           *spec.Network
	steps         float64
	first, second Tensors // each value's momentum, and its mean or summed square
}

// NewTrainer starts training from weights, with the network's settings.
func NewTrainer(net *spec.Network, weights Tensors) *Trainer {
	t := &Trainer{Weights: weights, net: net, first: Tensors{}, second: Tensors{}}
	for name, values := range weights {
		t.first[name], t.second[name] = make([]float64, len(values)), make([]float64, len(values))
	}
	return t
}

// Step trains on one batch, and returns its loss from before the update.
func (t *Trainer) Step(input []float64, targets Targets, rate float64, masks map[string][]float64) float64 {
	pass := Forward(t.net, t.Weights, input, Options{Training: true, Masks: masks, Noise: t.Noise})
	loss, gradient := pass.Loss(targets)
	gradients := pass.Backward(gradient).Parameters
	pass.updateStatistics()
	t.Logits, t.Gradient = pass.Logits(), gradient

	t.steps++
	clip := t.clipFactor(gradients)
	reached := Reached(t.net)
	for _, l := range t.net.Layers {
		if !reached[l] {
			continue // it does not even decay
		}
		for _, p := range l.Parameters() {
			weights, first, second := t.Weights[p.Name], t.first[p.Name], t.second[p.Name]
			for i, g := range gradients[p.Name] {
				weights[i] -= rate * t.direction(weights[i], clip*g, &first[i], &second[i])
			}
		}
	}
	return loss
}

func (t *Trainer) clipFactor(gradients Tensors) float64 {
	if t.net.Train.Clip == 0 {
		return 1
	}
	squares := 0.0
	for _, p := range t.net.Parameters() {
		squares += dot(gradients[p.Name], gradients[p.Name])
	}
	return min(1, t.net.Train.Clip/(math.Sqrt(squares)+1e-6))
}

// direction returns how far a weight falls at a rate of 1, and updates its moments.
func (t *Trainer) direction(weight, g float64, first, second *float64) float64 {
	const beta1, beta2, rmsDecay = 0.9, 0.999, 0.99
	train, decay := t.net.Train, t.net.Train.WeightDecay*weight
	if train.Optimizer != spec.AdamW {
		g, decay = g+decay, 0
	}
	switch train.Optimizer {
	case spec.SGD:
		*first = train.Momentum**first + g
		return choose(train.Nesterov, g+train.Momentum**first, *first)
	case spec.Adagrad:
		*second += g * g
		return g / (math.Sqrt(*second) + train.Eps)
	case spec.RMSprop:
		*second += (1 - rmsDecay) * (g*g - *second)
		*first = train.Momentum**first + g/(math.Sqrt(*second)+train.Eps)
		return *first
	}
	*first += (1 - beta1) * (g - *first)
	*second += (1 - beta2) * (g*g - *second)
	mean, square := *first/(1-math.Pow(beta1, t.steps)), *second/(1-math.Pow(beta2, t.steps))
	return decay + mean/(math.Sqrt(square)+train.Eps)
}
