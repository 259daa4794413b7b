// Race times a network's int8 kernels against its float32 ones, which the benchmark adds in programs.go.
// The weights and samples come on standard input, and the ratios go to standard output.
package main

import (
	"encoding/gob"
	"log"
	"os"
	"time"

	"kiln/runtime/engine"
	"kiln/runtime/weights"
)

func main() {
	var job struct {
		Wide, Narrow weights.Tensors
		Samples      []float32
		Sets         []string
	}
	must(gob.NewDecoder(os.Stdin).Decode(&job))
	ratios := map[string][2]float64{}
	for _, isa := range job.Sets {
		options := engine.Options{ISA: isa, Threads: 1}
		before, err := engine.NewPredictor(widePrograms, job.Wide, options)
		must(err)
		after, err := engine.NewPredictor(narrowPrograms, job.Narrow, options)
		must(err)
		one := job.Samples[:widePrograms[0].InputSize]
		ratios[isa] = [2]float64{speedUp(before, after, one), speedUp(before, after, job.Samples)}
	}
	must(gob.NewEncoder(os.Stdout).Encode(ratios))
}

// speedUp lets the two take turns, and compares the shortest call of each.
func speedUp(before, after *engine.Predictor, samples []float32) float64 {
	const fewestTurns, budget = 3, 300 * time.Millisecond
	shortest := [2]time.Duration{time.Hour, time.Hour}
	for turn, start := 0, time.Now(); turn < fewestTurns || time.Since(start) < budget; turn++ {
		for i, p := range []*engine.Predictor{before, after} {
			shortest[i] = min(shortest[i], shortestCall(p, samples))
		}
	}
	return shortest[0].Seconds() / shortest[1].Seconds()
}

// shortestCall times runs of calls that double in length, so that the clock's own time counts for little.
func shortestCall(p *engine.Predictor, samples []float32) time.Duration {
	const longestRun = 2 * time.Millisecond
	program := widePrograms[0]
	results := make([]float32, len(samples)/program.InputSize*program.OutputSize)
	shortest := time.Hour
	for calls, elapsed := 1, time.Duration(0); calls <= 2 || elapsed < longestRun; calls *= 2 {
		start := time.Now()
		for range calls {
			must(p.Forward(results, samples))
		}
		elapsed = time.Since(start)
		shortest = min(shortest, elapsed/time.Duration(calls))
	}
	return shortest
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
