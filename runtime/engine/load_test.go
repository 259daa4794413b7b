//go:build unix

package engine

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"
)

// costing returns a program whose samples take about so many cycles, in eight steps of four parts.
func costing(cycles int) *Program {
	const steps, parts, cyclesPerTurn = 8, 4, 8
	step := Step{Parts: parts, Run: func(f *Frame, _ int) {
		x := f.At(Scratch, 0, 0)
		sum := *x
		for range f.Samples * cycles / (steps * parts * cyclesPerTurn) {
			sum = sum*0.5 + 1
		}
		*x = sum
	}}
	program := weighing(cycles)
	program.Phases[0].Stages = []Stage{{Chunk: program.Samples, Steps: slices.Repeat([]Step{step}, steps)}}
	return program
}

func processorTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// With all threads, cpu-ns/op should be at most 1.2 times that of one, unless median-ns is lower.
func BenchmarkLightLoad(b *testing.B) {
	const callsPerSecond = 800
	for _, c := range []struct{ cycles, samples int }{{5_000, 8}, {50_000, 8}, {CooperateCycles, 1}, {2_000_000, 1}} {
		for _, threads := range []int{1, runtime.GOMAXPROCS(0)} {
			b.Run(fmt.Sprintf("cycles=%d/samples=%d/threads=%d", c.cycles, c.samples, threads), func(b *testing.B) {
				p, dst, src := newPredictor(b, costing(c.cycles), threads), make([]float32, c.samples), make([]float32, 2*c.samples)
				var latencies []time.Duration
				ticker, before := time.NewTicker(time.Second/callsPerSecond), processorTime(b)
				defer ticker.Stop()
				for b.Loop() {
					<-ticker.C
					start := time.Now()
					if err := p.Forward(dst, src); err != nil {
						b.Fatal(err)
					}
					latencies = append(latencies, time.Since(start))
				}
				b.ReportMetric(float64(processorTime(b)-before)/float64(b.N), "cpu-ns/op")
				slices.Sort(latencies)
				b.ReportMetric(float64(latencies[b.N/2]), "median-ns")
			})
		}
	}
}

// From one caller for each core upwards, ns/op should not rise.
func BenchmarkCallers(b *testing.B) {
	for _, c := range []struct{ cycles, samples int }{{256, 1}, {1_000, 8}, {30_000, 1}, {CooperateCycles, 1}} {
		for _, callers := range []int{1, runtime.GOMAXPROCS(0), 256} {
			b.Run(fmt.Sprintf("cycles=%d/samples=%d/callers=%d", c.cycles, c.samples, callers), func(b *testing.B) {
				p := newPredictor(b, costing(c.cycles), 0)
				var group sync.WaitGroup
				for caller := range callers {
					group.Go(func() {
						dst, src := make([]float32, c.samples), make([]float32, 2*c.samples)
						for i := caller; i < b.N; i += callers {
							if err := p.Forward(dst, src); err != nil {
								b.Error(err)
							}
						}
					})
				}
				group.Wait()
			})
		}
	}
}
