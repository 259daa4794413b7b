package train

import "math"

// These losses are for a network whose outputs are probabilities already.
var lossesOfProbabilities = map[string]lossFunc{
	crossEntropyName: crossEntropyOfProbabilities,
	binaryName:       binaryCrossEntropyOfProbabilities,
}

// leastProbability keeps the loss and its derivative finite where an output has rounded to 0 or 1.
const leastProbability = 1e-12

// surprise returns -target * log(probability), and its derivative.
func surprise(probability, target float64) (loss, slope float64) {
	probability = max(probability, leastProbability)
	return -target * math.Log(probability), -target / probability
}

func crossEntropyOfProbabilities(output, gradient []float32, scale float64) (sum float64) {
	for i, probability := range output {
		loss, slope := surprise(float64(probability), float64(gradient[i]))
		sum, gradient[i] = sum+loss, float32(scale*slope)
	}
	return sum
}

func binaryCrossEntropyOfProbabilities(output, gradient []float32, scale float64) (sum float64) {
	each := 1 / float64(len(output))
	for i, probability := range output {
		yes, yesSlope := surprise(float64(probability), float64(gradient[i]))
		no, noSlope := surprise(1-float64(probability), 1-float64(gradient[i]))
		sum, gradient[i] = sum+yes+no, float32(scale*each*(yesSlope-noSlope))
	}
	return each * sum
}
