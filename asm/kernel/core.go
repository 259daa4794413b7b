package kernel

import "kiln/asm/target"

// Core is a family of kernels: what computes Result, before an epilogue. It
// answers all that a planner asks, so that the planner need not know the families.
// A core that embeds another must still declare every method itself.
type Core interface {
	Descriptor

	// Traits needs the geometry alone. The other methods need the core that Bind returns.
	Traits() Traits
	// Bind returns the core with its inputs, and an epilogue that runs over a space.
	Bind(space [4]int, inputs []View, e Epilogue) Core
	// Cycles estimates the core without its epilogue: for one sample of a
	// microbatch if it reads any, otherwise in all.
	Cycles(set target.Set, microbatch int) float64
	WeightUse(set target.Set) WeightUse
	// Split says how to cut work that is worth some number of parts. It sets Parts and ByChannel.
	Split(set target.Set, parts int) Schedule
}

// Traits say what may be done with a core.
type Traits struct {
	Algorithm     string  // for people; empty for the plain one
	WholeBatch    bool    // one call must have all the samples
	Partial       bool    // the epilogue does not see each position's whole result just once, so nothing else may join it
	FetchesInputs bool    // it asks for its inputs ahead of their use
	Sliding       Sliding // if set, it can make a band of its rows
	BandRows      int     // if set, a band wastes work unless its rows are a multiple of this
	Grain         [2]int  // if set, it takes a Schedule.Grid. So many rows and columns make one row of its product
}

// WeightUse describes the weights that a core multiplies by, or sums the
// gradient of. It is zero for a core that does neither.
type WeightUse struct {
	Words     int
	Rows      int     // of one sample's product, which share each weight
	TaskWords int     // the memory traffic that they cost each task, however few its samples
	Unread    float64 // the share of Words that a lone sample does not fetch
	Divisible bool    // each processor can keep some of them, and repeat little of another's work
}

// EnoughRows of a product fill its register tiles, and pay for reading its weights.
const EnoughRows = 32

// Sliding is a core whose window slides down its first input.
type Sliding interface {
	// Slide returns the input row where the first window starts, the rows from
	// one window to the next, and the rows that one spans.
	Slide() (origin, stride, span int)
	// Band returns the core that makes some rows of outputs from some of inputs.
	// Its windows reach some rows of padding above and below those.
	Band(outputs, inputs int, padding [2]int) Core
}

// shuffleCycles is a rough cost of one vector of a core that only moves and adds values.
const shuffleCycles = 3

// vectorsIn returns how many vectors cover a space, or one sample of it.
func vectorsIn(set target.Set, space [4]int) int {
	return max(space[0], 1) * space[1] * space[2] * set.Vectors(space[3])
}
