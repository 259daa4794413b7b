package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"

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
	switch {
	case start.Folds > 0 && start.Latest:
		line += fmt.Sprintf("; the latest %d are held out from %d of the %d networks", start.HeldOut, (start.Members+start.Folds-1)/start.Folds, start.Members)
	case start.Folds > 0:
		line += fmt.Sprintf("; each of the %d networks holds out one of %d folds", start.Members, start.Folds)
	case start.HeldOut > 0:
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
	if !p.json {
		p.test(p.start.ValidationName(), result.Validation)
		p.test("test", result.Test)
		return
	}
	if result.Validation != nil && (p.start.Folds > 0 || p.start.Latest) {
		p.printJSON(p.recordOf("validation", result.Validation))
	}
	if result.Test != nil {
		p.printJSON(p.recordOf("test", result.Test))
	}
}

// recordOf returns the figures that apply to a part of the data, which is test or validation.
func (p *trainPrinter) recordOf(part string, test *train.Test) map[string]any {
	figures := map[string]*float64{part + "_auc": test.AUC}
	for name, score := range map[string]*train.Score{part: &test.Score, "baseline": test.Baseline, "linear": test.Linear} {
		_, figures[name+"_accuracy"], figures[name+"_rmse"] = p.jsonScore(score)
	}
	record := map[string]any{part + "_samples": test.Samples, part + "_loss": test.Loss}
	for key, figure := range figures {
		if figure != nil {
			record[key] = *figure
		}
	}
	return record
}

func (p *trainPrinter) test(name string, test *train.Test) {
	if test == nil {
		return
	}
	line := fmt.Sprintf("%s, %d samples: %s", name, test.Samples, p.score(&test.Score))
	if test.AUC != nil {
		line += fmt.Sprintf("  auc %.4f", *test.AUC)
	}
	figure, always := func(s *train.Score) string { return fmt.Sprintf("%.2f%%", 100*s.Accuracy) }, "the commonest class"
	if p.start.Regression {
		figure, always = func(s *train.Score) string { return fmt.Sprintf("%.4g", s.RMSE) }, "the mean"
	}
	var others []string
	if test.Baseline != nil {
		others = append(others, fmt.Sprintf("baseline %s, always %s", figure(test.Baseline), always))
	}
	if test.Linear != nil {
		others = append(others, "a linear model "+figure(test.Linear))
	}
	if others != nil {
		line += "  (" + strings.Join(others, "; ") + ")"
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

func (p *trainPrinter) printJSON(record any) {
	if err := json.NewEncoder(os.Stdout).Encode(record); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
}
