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

// busy is the share of the time in which the multiply-add units had work.
func (r *Result) busy(multiplies int, coreSeconds float64) string {
	return r.shareOfPeak(2*r.Lanes*multiplies, coreSeconds)
}

func microseconds(seconds float64) string { return fmt.Sprintf("%.2f", seconds*1e6) }

func gigabytes(bytes float64) string {
	if bytes == 0 {
		return ""
	}
	return fmt.Sprintf("%.0f", bytes/1e9)
}

// Table gives the rates, and then the time of each layer's steps.
func (r *Result) Table() string {
	text := fmt.Sprintf("%s on the %s kernels. One core peaks at %.0f GFLOP/s.\n\n", r.Network, r.ISA, r.PeakRate/1e9)
	if r.Length > 0 {
		text = fmt.Sprintf("%sEach sample has a length of %d.\n\n", text, r.Length)
	}
	rates, details := [][]string{{"", "per call", "threads", "samples/s", "µs/sample", "of peak", "busy"}}, ""
	for _, m := range r.measurements() {
		operations, multiplies, total := 0, 0, 0.0
		for _, step := range m.Steps {
			operations, multiplies, total = operations+step.Operations, multiplies+step.Multiplies, total+step.Sample
		}
		rate, coreSeconds := summary.Count(int(1/m.Sample+0.5)), m.Sample*float64(m.threads)
		rates = append(rates, []string{m.name, m.detail, fmt.Sprint(m.threads), rate, microseconds(m.Sample), r.shareOfPeak(operations, coreSeconds), r.busy(multiplies, coreSeconds)})
		if m.name == "latency" && m.threads > 1 {
			continue
		}
		rows := [][]string{{"layer", m.name, "core µs", "of time", "of peak", "busy", "GB/s"}}
		for _, step := range m.Steps {
			share := fmt.Sprintf("%.1f%%", 100*step.Sample/total)
			rows = append(rows, []string{
				step.Layer, step.What, microseconds(step.Sample), share,
				r.shareOfPeak(step.Operations, step.Sample), r.busy(step.Multiplies, step.Sample), gigabytes(step.Bytes / step.Sample),
			})
		}
		details += "\n" + summary.Align(rows, 2)
	}
	return text + summary.Align(rates, 2) + r.estimates() + r.bandwidths() + details + legend
}

const legend = `
"of peak" counts the operations of direct convolution, so Winograd, bf16 and int8 can pass 100% of the float32 peak.
"busy" counts the instructions that the multiply-add units ran. Where zeros are skipped, it assumes a usual share of them.
"GB/s" counts one pass over a step's weights, skipped or not, and over the samples that it does not keep in cache.
It leaves out weights that fit in L1, and steps that Go drives, such as scans and look-ups.
`

// bandwidths gives the limits that a step's GB/s can be set against.
func (r *Result) bandwidths() string {
	rows := [][]string{{"a core's GB/s through", "reading alone", "all reading", "all rewriting"}}
	for _, b := range r.Bandwidths {
		rows = append(rows, []string{fmt.Sprintf("%g MiB", float64(b.Bytes)/(1<<20)), gigabytes(b.ReadAlone), gigabytes(b.Read), gigabytes(b.Rewrite)})
	}
	return "\n" + summary.Align(rows, 1)
}

// estimates sets the replayed times beside those that this machine's cores really took.
func (r *Result) estimates() string {
	if r.LatencyEstimates == nil {
		return ""
	}
	rows := [][]string{{"estimate", "cores", "µs/sample", "over one core", "measured µs"}}
	add := func(name string, estimates []timing.Estimate, measured *timing.Timing) {
		for _, e := range estimates {
			row := []string{name, fmt.Sprint(e.Cores), microseconds(e.Sample), fmt.Sprintf("%.1fx", estimates[0].Sample/e.Sample), ""}
			if e.Cores == r.Threads {
				row[4] = microseconds(measured.Sample)
			}
			rows = append(rows, row)
		}
	}
	add("latency", r.LatencyEstimates, &r.SharedLatency)
	add("training", r.TrainingEstimates, r.Training)
	return "\n" + summary.Align(rows, 1) + "\nEstimates replay the tasks that one core timed. They leave out contention for caches and memory.\n"
}
