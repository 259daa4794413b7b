package main

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"time"

	"kiln/runtime/engine"
	"kiln/runtime/engine/learn"
	"kiln/runtime/weights"
)

const batchSize = 64

// race times some calls in turn, again and again, and returns the median seconds of each.
func race(calls ...func()) []float64 {
	const rounds, window = 5, 15 * time.Millisecond
	times := make([][]float64, len(calls))
	for range rounds {
		for i, call := range calls {
			start, count := time.Now(), 0.0
			for ; time.Since(start) < window; count++ {
				call()
			}
			times[i] = append(times[i], time.Since(start).Seconds()/count)
		}
	}
	var medians []float64
	for _, t := range times {
		slices.Sort(t)
		medians = append(medians, t[rounds/2])
	}
	return medians
}

func (n network) forward(p *engine.Predictor, samples int, scale float32) func() {
	dst, src := n.slices(samples, scale)
	return func() { must(p.Forward(dst, src)) }
}

// scaled returns the network with every weight multiplied by a factor.
func (n network) scaled(factor float32) network {
	tensors := weights.Tensors{}
	for name, t := range n.tensors {
		t.Data = slices.Clone(t.Data)
		for i := range t.Data {
			t.Data[i] *= factor
		}
		tensors[name] = t
	}
	n.tensors = tensors
	return n
}

// fixedBatch gives every output the same gradient.
type fixedBatch struct {
	inputs   []float32
	gradient float32
}

func (b fixedBatch) Input(sample int, dst []float32) { copy(dst, b.inputs[sample*len(dst):]) }

func (b fixedBatch) Loss(_ int, _, gradient []float32) {
	for i := range gradient {
		gradient[i] = b.gradient
	}
}

func (n network) step(isa string, gradient float32) func() {
	trainer, err := learn.NewTrainer(n.train, n.tensors, engine.Options{ISA: isa, Threads: 1})
	must(err)
	update := learn.Update{Samples: n.train[0].Samples, Rate: 1e-9, Step: 1}
	_, inputs := n.slices(update.Samples, 1)
	return func() { trainer.Step(fixedBatch{inputs, gradient}, update) }
}

// subnormals gives the time with subnormal values as a multiple of that with ordinary ones.
func subnormals(n network, record recorder) {
	const tiny = 1e-39
	for _, isa := range engine.Supported(n.predict) {
		p := n.predictor(isa, 1)
		t := race(n.forward(p, 8, 1), n.forward(p, 8, tiny), n.forward(n.scaled(tiny).predictor(isa, 1), 8, 1), n.step(isa, 1), n.step(isa, tiny))
		record(isa+"/slowdown by inputs", t[1]/t[0])
		record(isa+"/slowdown by weights", t[2]/t[0])
		record(isa+"/slowdown by gradients", t[4]/t[3])
	}
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	must(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// idle measures the second that follows a model's last call.
func idle(n network, record recorder) {
	p := n.predictor("", 0)
	runtime.GC()
	race(n.forward(p, batchSize, 1))
	for _, period := range []time.Duration{10 * time.Millisecond, time.Second} {
		before := processorTime()
		time.Sleep(period)
		record(fmt.Sprint("processor ms in the next ", period), (processorTime()-before).Seconds()*1e3)
	}
	record("goroutines besides main", float64(runtime.NumGoroutine()-1))
	runtime.KeepAlive(p)
}

// callers shares a fixed number of calls among more and more goroutines.
func callers(n network, record recorder) {
	p, counts := n.predictor("", 0), []int{1, runtime.GOMAXPROCS(0), 16, 256}
	counts = slices.Compact(counts)
	for _, samples := range []int{1, batchSize} {
		total := 256 * int(math.Ceil(0.05/256/race(n.forward(p, samples, 1))[0]))
		var runs []func()
		for _, count := range counts {
			_, src := n.slices(samples, 1)
			runs = append(runs, func() {
				var group sync.WaitGroup
				for caller := range count {
					group.Go(func() {
						dst := make([]float32, samples*n.predict[0].OutputSize)
						for i := caller; i < total; i += count {
							must(p.Forward(dst, src))
						}
					})
				}
				group.Wait()
			})
		}
		for i, seconds := range race(runs...) {
			record(fmt.Sprintf("batch %2d/%3d callers/thousand samples a second", samples, counts[i]), float64(total*samples)/seconds/1e3)
		}
	}
}
