package spec

// A spec past one of these limits is refused at its line, before any memory is spent on it.
const (
	maxFileBytes  = 2 << 20
	maxNodes      = 2_000_000 // YAML values, with aliases and blocks expanded
	maxLayers     = 10_000
	maxBlockDepth = 32
	maxErrors     = 100
	maxText       = 1024 // bytes in a name
	maxExpression = 200  // bytes

	maxValues     = 1 << 28 // in one sample of any layer's result
	maxParameters = 1 << 30 // in the whole network
	maxOperations = 1e13    // for one sample through one layer
	maxWindow     = 1 << 16 // kernel, stride, dilation and padding
	maxBlock      = 256     // cells in a block of depth_to_space, each of which is a copy of its own
	maxBatch      = 1 << 20
	maxEpochs     = 100_000_000
)

// MaxRank is the most axes that a sample has.
const MaxRank = 6

// MaxSizes is the most values that per_size lists.
const MaxSizes = 16

// volume is the shape's Size, for shapes that may be large enough to overflow it.
func (s Shape) volume() float64 {
	volume := 1.0
	for _, n := range s {
		volume *= float64(n)
	}
	return volume
}
