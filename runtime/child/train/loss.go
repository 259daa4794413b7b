package train

import "math"

// A lossFunc returns one sample's loss. It finds the target in gradient, and
// replaces it with scale times the loss's derivative.
type lossFunc func(output, gradient []float32, scale float64) float64

const (
	crossEntropyName = "cross_entropy"
	binaryName       = "binary_cross_entropy"
)

var losses = map[string]lossFunc{
	crossEntropyName: crossEntropy,
	binaryName:       binaryCrossEntropy,
	"mse": func(output, gradient []float32, scale float64) float64 {
		return squares(output, gradient, scale, 1/float64(len(output)))
	},
	"squared_error": func(output, gradient []float32, scale float64) float64 {
		return squares(output, gradient, scale, 0.5)
	},
}

// crossEntropy takes targets that need not sum to 1, as class weights leave them.
func crossEntropy(output, gradient []float32, scale float64) float64 {
	top, sum, mass := float64(output[largest(output)]), 0.0, 0.0
	for i, logit := range output {
		sum += math.Exp(float64(logit) - top)
		mass += float64(gradient[i])
	}
	logSum, loss := math.Log(sum), 0.0
	for i, logit := range output {
		surprise, target := logSum+(top-float64(logit)), float64(gradient[i])
		loss += target * surprise
		gradient[i] = float32(scale * (mass*math.Exp(-surprise) - target))
	}
	return loss
}

// crossEntropyOfClass is a quicker crossEntropy for the commonest target, a plain
// class. best is the index of the largest output. The loss is margin + log(odds).
func crossEntropyOfClass(output, gradient []float32, scale float32, class, best int) (margin, odds float64) {
	top := float64(output[best])
	gradient[best], odds = 1, 1
	for i := range len(output) - 1 {
		if i >= best {
			i++
		}
		relative := math.Exp(float64(output[i]) - top)
		gradient[i] = float32(relative)
		odds += relative
	}
	share := scale / float32(odds)
	for i := range gradient {
		gradient[i] *= share
	}
	gradient[class] -= scale
	return top - float64(output[class]), odds
}

func binaryCrossEntropy(output, gradient []float32, scale float64) float64 {
	each, loss := 1/float64(len(output)), 0.0
	for i, value := range output {
		logit, target := float64(value), float64(gradient[i])
		tail := math.Exp(-math.Abs(logit)) // cannot overflow
		probability := 1 / (1 + tail)
		if logit < 0 {
			probability *= tail
		}
		loss += max(logit, 0) - logit*target + math.Log1p(tail)
		gradient[i] = float32(scale * each * (probability - target))
	}
	return each * loss
}

func squares(output, gradient []float32, scale, factor float64) float64 {
	sum := 0.0
	for i, value := range output {
		miss := float64(value) - float64(gradient[i])
		sum += miss * miss
		gradient[i] = float32(2 * factor * scale * miss)
	}
	return factor * sum
}

// largest returns the index of the first of the largest values.
func largest(values []float32) int {
	best := 0
	for i, value := range values {
		if value > values[best] {
			best = i
		}
	}
	return best
}
