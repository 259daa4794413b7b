// Package engine runs generated programs: it chooses the kernels for this
// processor, lays out their memory and shares their work among the cores.
package engine

// Program is a network compiled for one instruction set.
type Program struct {
	ISA                   string
	Tuning                string // the family of processors that it is for; empty for any
	InputSize, OutputSize int
	Samples               int // the most that one run takes
	Cycles                int // about what one sample costs, without its positions if it is ragged

	// A ragged program's samples each have their own length, which is the last value of their record.
	MaxLength      int // 0 if it is not ragged
	Positions      int // the most that one run takes
	PositionCycles int // about what one costs

	// Alternates has every other run take each step's parts in reverse, so that it starts with the weights
	// which the last one left in cache. In one order, weights a little too large would all miss.
	Alternates bool

	WeightWords, WholeWords, WorkerWords, ScratchWords int

	Bindings []Binding
	Fills    []Fill
	Setup    []Step // derives what the kernels need from freshly loaded weights
	Phases   []Phase

	Settings int        // training: where in the weights each step's settings go
	Decays   [2]float64 // training: of the optimiser's moments, for correcting their bias
	Taps     map[string]View
}

// Fill is memory of each worker's that does not start as zeros: the padding of
// bytes that stand for zero with another code.
type Fill struct {
	Offset, Words int
	Bits          uint32
}

// Calibration is the What of a step whose Result is the input of a quantised layer.
const Calibration = "calibration"

// InputGradient names the tap of the gradient of the samples, in callers' order.
const InputGradient = "input gradient"

// Mask names the tap of a dropout layer's factors.
func Mask(layer string) string { return "mask of " + layer }

// Phase is work that needs no worker to wait for another.
type Phase struct {
	// Shard is how many samples one task takes through the stages. If it is 0,
	// each part of each step is a task, over all the samples. Tasks depend on
	// the program alone, so results do not depend on the number of threads.
	Shard  int
	Cycles int // about what it costs, with a full batch
	Stages []Stage
}

// Stage is a run of steps that a few samples pass through while they are in cache.
type Stage struct {
	Chunk int
	Steps []Step
}

// Step is one kernel, or one call to Go.
type Step struct {
	Layer  string // the first of those fused in it
	What   string
	Parts  int
	Result View // of a forward step
	Run    func(f *Frame, part int)

	// The work of one sample of the largest length, for reports alone.
	Operations  int // counting direct convolution
	Multiplies  int // instructions for the multiply-add units; an estimate for a driver, or where zeros are skipped
	SampleWords int // read or written, outside the worker's cache
	Growth      int // the power of a ragged sample's length that those grow with
	SharedWords int // of weights and their like, which each call reads or writes once for all its samples

	// Fine, if set, gives the same bits in parts that suit more cores, and that repeat some of each other's work.
	Fine    *Step
	Percent int // of a Fine step: about how long one of its parts takes, beside one of the other's
}

// For returns the step, or its Fine one if some workers would finish that sooner.
func (s *Step) For(workers, samples int) *Step {
	if s.Fine == nil {
		return s
	}
	percent := s.Fine.Percent * min(samples, 2) // it takes them one at a time, where the other may share weights among them
	if ceilDiv(s.Fine.Parts, workers)*percent < ceilDiv(s.Parts, workers)*100 {
		return s.Fine
	}
	return s
}

// Observer stands in for each call of a step's Run, to time or inspect it.
type Observer func(step *Step, f *Frame, part int)

// The positions of the values at Program.Settings.
const (
	SettingSamples = iota
	SettingRate
	SettingFirstCorrection  // 1 / (1 - first decay ^ step)
	SettingSecondCorrection // 1 / sqrt(1 - second decay ^ step)
	SettingCount
)
