package model

import (
	"fmt"
	"hash/crc32"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"kiln/runtime/weights"
)

// Trial is what a network must give for a few made-up samples.
type Trial struct {
	Weights []Draw     // made-up ones, in place of the network's own
	Inputs  []Draw     // in the order in which a sample holds them
	Outputs []Expected // likewise for a result
}

// Draw stands for random values, which are the same on every machine. Each is
// From, plus a Step times a whole number below Levels.
type Draw struct {
	Name         string // of the tensor or input, which also seeds them
	Size, Levels int
	From, Step   float32
}

// Values returns Size values for each of some samples.
func (d Draw) Values(samples int) []float32 {
	values := make([]float32, samples*d.Size)
	Probe(uint64(crc32.ChecksumIEEE([]byte(d.Name))), values)
	for i, u := range values {
		values[i] = d.From + float32(d.Step*float32(int(float64(u)*float64(d.Levels)))) // the conversion forbids a fused multiply-add
	}
	return values
}

// Probe fills a sample with values from 0 to 1 that depend only on the seed.
func Probe(seed uint64, dst []float32) {
	random := rand.NewPCG(seed, seed)
	for i := range dst {
		dst[i] = float32(random.Uint64()>>40) / (1 << 24)
	}
}

// Samples returns a trial's first samples, one after another.
func (t Trial) Samples(count int) []float32 {
	inputs := make([][]float32, len(t.Inputs))
	for i, input := range t.Inputs {
		inputs[i] = input.Values(count)
	}
	var samples []float32
	for sample := range count {
		for i, input := range t.Inputs {
			samples = append(samples, inputs[i][sample*input.Size:][:input.Size]...)
		}
	}
	return samples
}

// Expected is one of a network's outputs.
type Expected struct {
	Name          string
	Size          int
	Tolerance     float32     // of the Distance from a sketch
	BF16Tolerance float32     // if larger, for kernels that multiply in bfloat16
	Sketches      [][]float32 // for each sample
	Doubtful      [][]Span    // for each sample, the values that follow from a near tie, and so may differ
}

// Span is the places from its first number up to, but not including, its second.
type Span [2]int

// Sketch returns the sketch of one sample's values, after setting the doubtful ones to zero.
func (e Expected) Sketch(sample int, values []float32) []float32 {
	if e.Doubtful != nil {
		for _, span := range e.Doubtful[sample] {
			clear(values[span[0]:span[1]])
		}
	}
	return Sketch(values)
}

// Sketch sums any number of values into at most 64, with random signs, so that
// a change to any of them shows and the sums are as large as the values.
func Sketch(values []float32) []float32 {
	const standIn = -math.E // for a NaN or an infinity, which would hide the rest of its sum
	sums, signs := make([]float64, min(len(values), 64)), rand.NewPCG(1, 1)
	for i, value := range values {
		term := float64(value)
		if notFinite(value) {
			term = standIn
		}
		if i >= len(sums) && signs.Uint64()&1 == 0 {
			term = -term
		}
		sums[i%len(sums)] += term
	}
	sketch := make([]float32, len(sums))
	for i, sum := range sums {
		sketch[i] = float32(sum / math.Sqrt(float64(len(values)/len(sums))))
	}
	return sketch
}

// Distance returns the largest difference between two sketches.
func Distance(got, want []float32) (distance float64) {
	for i := range want {
		distance = max(distance, math.Abs(float64(got[i])-float64(want[i])))
	}
	return distance
}

// Tensors returns the weights that the trial is for, given the network's own.
func (t Trial) Tensors(own weights.Tensors) weights.Tensors {
	tensors := maps.Clone(own)
	for _, draw := range t.Weights {
		tensors[draw.Name] = weights.Tensor{Shape: own[draw.Name].Shape, Data: draw.Values(1)}
	}
	return tensors
}

// Check runs the samples on an engine that has the trial's Tensors: one alone, and then a
// batch, since those may take different kernels. It returns the largest share of a tolerance that was used.
func (t Trial) Check(e Engine, batch int) (worst float64, err error) {
	known, size := len(t.Outputs[0].Sketches), 0
	for _, output := range t.Outputs {
		size += output.Size
	}
	samples := t.Samples(known)
	for _, count := range []int{1, max(batch, known)} {
		results := make([]float32, count*size)
		if err := e.Forward(results, slices.Repeat(samples, count/known+1)[:count*len(samples)/known]); err != nil {
			return worst, err
		}
		for sample := range count {
			for _, output := range t.Outputs {
				miss, allowed := Distance(output.Sketch(sample%known, results[:output.Size]), output.Sketches[sample%known]), float64(output.Tolerance)
				if e.ISA() == bf16Kernels {
					allowed = max(allowed, float64(output.BF16Tolerance))
				}
				if worst = max(worst, miss/allowed); !(miss <= allowed) {
					return worst, fmt.Errorf("output %q of sample %d of %d is off by %.2g, and %.2g is allowed", output.Name, sample+1, count, miss, allowed)
				}
				results = results[output.Size:]
			}
		}
	}
	return worst, nil
}
