package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"

	"github.com/schollz/progressbar/v3"

	"kiln/runtime/child/train"
)

// mostEpochLines keeps a run of thousands of short epochs readable. JSON has them all.
const mostEpochLines = 100

// trainPrinter writes results to the standard output, and progress to the standard error.
type trainPrinter struct {
	json   bool
	output string

	start train.Start
	bar   *progressbar.ProgressBar
}

func (p *trainPrinter) print(event train.Event) {
	if event.Progress != nil {
		p.progress(event.Progress)
		return
	}
	if p.bar != nil {
		_ = p.bar.Clear() // a terminal that is gone is no reason to stop
		p.bar = nil
	}
	switch {
	case event.Note != "":
		fmt.Fprintln(os.Stderr, event.Note)
	case event.Start != nil:
		p.begin(event.Start)
	case event.Epoch != nil:
		p.epoch(event.Epoch)
	case event.Result != nil:
		p.result(event.Result)
	}
}

func (p *trainPrinter) begin(start *train.Start) {
	p.start = *start
	if start.Steps == start.Epochs*start.Batches {
		return
	}
	line := fmt.Sprintf("training on %d samples with %s kernels", start.Samples, start.ISA)
	if start.HeldOut > 0 {
		line += fmt.Sprintf("; %d more are held out for validation", start.HeldOut)
	}
	if start.Steps > 0 {
		line += fmt.Sprintf("; resuming in epoch %d", start.Steps/start.Batches+1)
	}
	fmt.Fprintln(os.Stderr, line)
}

func (p *trainPrinter) progress(progress *train.Progress) {
	if p.bar == nil {
		p.bar = progressbar.NewOptions(p.start.Batches, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetWidth(25),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false))
	}
	p.bar.Describe(fmt.Sprintf("%s  loss %-8.4g", p.epochName(progress.Epoch), progress.Loss))
	_ = p.bar.Set(progress.Batch)
}

func (p *trainPrinter) epochName(number int) string {
	return fmt.Sprintf("epoch %*d/%d", len(strconv.Itoa(p.start.Epochs)), number, p.start.Epochs)
}

func (p *trainPrinter) epoch(epoch *train.Epoch) {
	if p.json {
		r := epochRecord{Epoch: epoch.Number, Rate: epoch.Rate, Seconds: epoch.Seconds}
		r.Loss, r.Accuracy, r.RMSE = p.jsonScore(&epoch.Training)
		r.ValidationLoss, r.ValidationAccuracy, r.ValidationRMSE = p.jsonScore(epoch.Validation)
		p.printJSON(r)
		return
	}
	every := (p.start.Epochs + mostEpochLines - 1) / mostEpochLines
	if epoch.Number%every != 0 && epoch.Number != 1 && epoch.Number != p.start.Epochs {
		return
	}
	line := p.epochName(epoch.Number) + "  " + p.score(&epoch.Training)
	if epoch.Validation != nil {
		line += "  validation " + p.score(epoch.Validation)
	}
	fmt.Printf("%s  %.2fs\n", line, epoch.Seconds)
}

func (p *trainPrinter) result(result *train.Result) {
	if result.Stopped != "" {
		fmt.Fprintln(os.Stderr, "stopped early:", result.Stopped)
	}
	fmt.Fprintf(os.Stderr, "the weights of epoch %d are in %s\n", result.KeptEpoch, p.output)
	if test := result.Test; p.json && test != nil {
		r := testRecord{Samples: test.Samples}
		r.Loss, r.Accuracy, r.RMSE = p.jsonScore(&test.Score)
		_, r.BaselineAccuracy, r.BaselineRMSE = p.jsonScore(test.Baseline)
		p.printJSON(r)
	} else if !p.json {
		p.test("validation", result.Validation)
		p.test("test", test)
	}
}

func (p *trainPrinter) test(name string, test *train.Test) {
	if test == nil {
		return
	}
	line := fmt.Sprintf("%s, %d samples: %s", name, test.Samples, p.score(&test.Score))
	if test.Baseline != nil && p.start.Regression {
		line += fmt.Sprintf("  (baseline %.4g, always the mean)", test.Baseline.RMSE)
	} else if test.Baseline != nil {
		line += fmt.Sprintf("  (baseline %.2f%%, always the commonest class)", 100*test.Baseline.Accuracy)
	}
	fmt.Println(line)
}

func (p *trainPrinter) score(score *train.Score) string {
	if p.start.Regression {
		return fmt.Sprintf("loss %-#8.4g  rmse %#.4g", score.Loss, score.RMSE)
	}
	return fmt.Sprintf("loss %-#8.4g  accuracy %5.2f%%", score.Loss, 100*score.Accuracy)
}

// jsonScore leaves out whichever of the accuracy and the RMSE does not apply.
func (p *trainPrinter) jsonScore(score *train.Score) (loss, accuracy, rmse *float64) {
	switch {
	case score == nil:
		return nil, nil, nil
	case p.start.Regression:
		return &score.Loss, nil, &score.RMSE
	}
	return &score.Loss, &score.Accuracy, nil
}

type epochRecord struct {
	Epoch              int      `json:"epoch"`
	Loss               *float64 `json:"loss"`
	Accuracy           *float64 `json:"accuracy,omitempty"`
	RMSE               *float64 `json:"rmse,omitempty"`
	ValidationLoss     *float64 `json:"validation_loss,omitempty"`
	ValidationAccuracy *float64 `json:"validation_accuracy,omitempty"`
	ValidationRMSE     *float64 `json:"validation_rmse,omitempty"`
	Rate               float64  `json:"lr"`
	Seconds            float64  `json:"seconds"`
}

type testRecord struct {
	Loss             *float64 `json:"test_loss"`
	Accuracy         *float64 `json:"test_accuracy,omitempty"`
	RMSE             *float64 `json:"test_rmse,omitempty"`
	Samples          int      `json:"test_samples"`
	BaselineAccuracy *float64 `json:"baseline_accuracy,omitempty"`
	BaselineRMSE     *float64 `json:"baseline_rmse,omitempty"`
}

func (p *trainPrinter) printJSON(record any) {
	if err := json.NewEncoder(os.Stdout).Encode(record); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
}
