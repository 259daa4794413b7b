package train

import "math"

// Schedule gives the learning rate at each step.
type Schedule struct {
	Epochs int
	Rates  []float64 // one per epoch, the last repeating
	Cosine bool
	Warmup float64 // in epochs
}

// rate takes the number of steps already taken, and of steps in an epoch.
func (s *Schedule) rate(steps, batches int) float64 {
	rate := s.Rates[min(steps/batches, len(s.Rates)-1)]
	if s.Cosine {
		rate *= (1 + math.Cos(math.Pi*float64(steps)/(float64(s.Epochs)*float64(batches)))) / 2
	}
	if rising := s.Warmup * float64(batches); float64(steps+1) < rising {
		rate *= float64(steps+1) / rising
	}
	return rate
}
