package summary

import (
	"fmt"

	"kiln/asm/kernel"
	"kiln/gen/compiler/plan"
)

// Memory says what a planned program needs, beside a little scratch for Winograd.
func Memory(p *plan.Program) string {
	mebibytes := func(words int) float64 { return float64(words) / (1 << 18) }
	task := "predict"
	if p.Mode != plan.Predict {
		task = fmt.Sprintf("train on batches of %d", p.Samples)
	}
	return fmt.Sprintf("To %s (%s): %.1f MiB, and %.1f MiB for each thread.\n", task, p.ISA.Name, mebibytes(p.WeightWords+p.WholeWords), mebibytes(p.WorkerWords))
}

// Plan lists a program's kernels: what was fused into each, the algorithm that
// the cost model chose, and how the work is shared.
func Plan(p *plan.Program) string {
	rows := [][]string{{"phase", "layer", "kernel", "runs on", "estimated cycles"}}
	for _, op := range p.Setup {
		rows = append(rows, []string{"load", op.Layer(), op.Summary(), "", ""})
	}
	for i, phase := range p.Phases {
		for _, stage := range phase.Stages {
			for _, op := range stage.Ops {
				how := fmt.Sprintf("%d of %d samples", stage.Chunk, phase.Shard)
				if !op.BySample {
					how = "the batch"
				}
				if op.Schedule.Parts > 1 && op.Host == nil {
					how += fmt.Sprintf(", in %d parts", op.Parts(p.ISA))
				}
				if op.Fine != nil {
					how += fmt.Sprintf(" (%d for many cores)", kernel.Parts(p.ISA, op.Describe(p.ISA), op.Fine.Schedule))
				}
				cycles := Count(int(op.Cycles))
				if op.Sampled() {
					cycles += " a sample"
				}
				rows = append(rows, []string{fmt.Sprint(i + 1), op.Layer(), op.Summary(), how, cycles})
			}
		}
	}
	return Align(rows, 4)
}
