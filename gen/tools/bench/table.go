package bench

import (
	"fmt"
	"slices"

	"kiln/gen/tools/summary"
	timing "kiln/runtime/child/bench"
)

type measurement struct {
	name, detail string
	threads      int
	timing.Timing
}

func (r *Result) measurements() []measurement {
	all := []measurement{
		{"latency", "1 sample", 1, r.Latency},
		{"latency", "1 sample", r.Threads, r.SharedLatency},
		{"throughput", fmt.Sprintf("%d samples", timing.BatchSize), r.Threads, r.Throughput},
	}
	if r.Training != nil {
		all = append(all, measurement{"training", fmt.Sprintf("batches of %d", r.TrainingSample), r.Threads, *r.Training})
	}
	if r.Threads == 1 {
		all = slices.Delete(all, 1, 2)
	}
	return all
}

func (r *Result) shareOfPeak(operations int, coreSeconds float64) string {
	if operations == 0 {
		return ""
	}
	return fmt.Sprintf("%.0f%%", 100*float64(operations)/coreSeconds/r.PeakRate)
}

func microseconds(seconds float64) string { return fmt.Sprintf("%.2f", seconds*1e6) }

// Table gives the rates, and then the time of each layer's steps.
func (r *Result) Table() string {
	text := fmt.Sprintf("%s on the %s kernels. One core peaks at %.0f GFLOP/s.\n\n", r.Network, r.ISA, r.PeakRate/1e9)
	rates, details := [][]string{{"", "per call", "threads", "samples/s", "µs/sample", "of peak"}}, ""
	for _, m := range r.measurements() {
		operations, total := 0, 0.0
		for _, step := range m.Steps {
			operations, total = operations+step.Operations, total+step.Sample
		}
		rate := summary.Count(int(1/m.Sample + 0.5))
		rates = append(rates, []string{m.name, m.detail, fmt.Sprint(m.threads), rate, microseconds(m.Sample), r.shareOfPeak(operations, m.Sample*float64(m.threads))})
		if m.name == "latency" && m.threads > 1 {
			continue
		}
		rows := [][]string{{"layer", m.name, "core µs", "of time", "of peak"}}
		for _, step := range m.Steps {
			share := fmt.Sprintf("%.1f%%", 100*step.Sample/total)
			rows = append(rows, []string{step.Layer, step.What, microseconds(step.Sample), share, r.shareOfPeak(step.Operations, step.Sample)})
		}
		details += "\n" + summary.Align(rows, 2)
	}
	return text + summary.Align(rates, 2) + details + "\nShares count the operations of direct convolution, so Winograd, bf16 and int8 can pass 100% of the float32 peak.\n"
}
