package spec

// Meaning is what a network's outputs are, whatever its input.
type Meaning string

// The meanings.
const (
	Scores          Meaning = ""                 // logits or quantities: nothing bounds them
	Probabilities   Meaning = "probabilities"    // each is from 0 to 1
	Distribution    Meaning = "distribution"     // probabilities that sum to 1
	LogDistribution Meaning = "log_distribution" // the logarithms of those
)

// SumsToOne reports whether the outputs share out one probability among classes.
func (m Meaning) SumsToOne() bool { return m == Distribution || m == LogDistribution }

// LossReadsProbabilities reports whether the loss, which otherwise makes
// probabilities of logits, must take outputs of a meaning as they are.
func (n *Network) LossReadsProbabilities(m Meaning) bool {
	return !n.LossAbsorbsActivation() &&
		(n.Loss == CrossEntropy && m == Distribution || n.Loss == BinaryCrossEntropy && (m == Distribution || m == Probabilities))
}
