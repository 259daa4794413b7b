package training

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"kiln/gen/check/oracle"
	"kiln/gen/emit/dataset"
	"kiln/gen/emit/describe"
	"kiln/gen/parameters"
	"kiln/runtime/child/train"
	"kiln/runtime/data/sheets"
	"kiln/runtime/data/source"
	"kiln/runtime/engine"
	"kiln/runtime/weights"
	"kiln/spec"
)

func newJob(net *spec.Network, options Options) (*train.Job, error) {
	settings := net.Train
	job := &train.Job{
		Data: options.Data, Test: options.Test, Output: options.Output,
		Options: dataset.Options(net), Metadata: map[string]string{}, Spec: describe.Network(net, nil).Digest,
		BF16: options.Compile.BF16, Resume: options.Resume, Progress: options.Progress, Observe: options.Observe,
		Schedule: train.Schedule{
			Epochs: *cmp.Or(options.Epochs, &settings.Epochs), Rates: settings.Rates, Cosine: settings.Cosine, Warmup: settings.Warmup,
		},
		Batch: settings.Batch, Shuffle: settings.Shuffle, Seed: *cmp.Or(options.Seed, &settings.Seed),
		Validation: settings.Validation, Patience: settings.Patience, TargetLoss: settings.TargetLoss,
		Members: net.Members(), Folds: settings.Folds, HoldOut: settings.HoldOut, OrderBy: settings.OrderBy, GroupBy: settings.GroupBy,
		LabelSmoothing: settings.LabelSmoothing, ClassWeights: settings.ClassWeights, BalanceClasses: settings.BalanceClasses,
	}
	if err := job.Options.CheckAugment(); err != nil {
		return nil, fmt.Errorf("%s: %w", net.Output().Position.File, err)
	}
	if len(net.AllParameters()) > len(net.Parameters()) {
		return nil, fmt.Errorf("%s: training runs at the first size, and would never reach the tensors that only other sizes have; keep one size", net.Output().Position.File)
	}
	if job.Test == "" && source.HasTest(job.Data) {
		job.Test = job.Data
	}
	for _, path := range []string{job.Data, cmp.Or(job.Test, job.Data)} {
		file, _ := sheets.SplitPath(path)
		if _, err := os.Stat(file); err != nil { // before the wait for the compiler
			return nil, err
		}
	}
	return job, nil
}

// initialise draws the first weights, or takes them from the file at path.
func (t *Trainer) initialise(net *spec.Network, path string) error {
	if path == "" {
		if slices.ContainsFunc(net.Layers, func(l *spec.Layer) bool { return l.Frozen && len(l.Parameters()) > 0 }) {
			t.notes = append(t.notes, "the frozen layers will keep random weights; give --init to start from trained ones")
		}
		if err := t.startFrom(net, parameters.Fresh(net, t.job.Seed)); err != nil {
			return err
		}
		return t.inherit(net, nil, true)
	}
	file, err := parameters.ReadFloat(path, func(note string) { t.notes = append(t.notes, note) })
	if err != nil {
		return err
	}
	start, err := parameters.Transfer(net, file.Tensors, t.job.Seed)
	// Other columns explain other shapes, so their error comes first.
	if err := cmp.Or(t.inherit(net, file.Metadata, start.New != nil), err); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if err := t.startFrom(net, start.Tensors); err != nil {
		return err
	}
	t.job.Foreign = !t.job.Encoding.Trained()
	t.notes = append(t.notes, describeStart(path, start))
	for key, value := range file.Metadata {
		if strings.HasPrefix(key, "onnx.") { // what export needs of an imported model
			t.job.Metadata[key] = value
		}
	}
	return nil
}

func (t *Trainer) startFrom(net *spec.Network, tensors weights.Tensors) error {
	meaning, last := oracle.Meaning(net, tensors), net.Output()
	if net.Loss == spec.CrossEntropy && last.Shape.Size() > last.Shape[0] && meaning == spec.Probabilities && !net.LossAbsorbsActivation() {
		return fmt.Errorf("%v: layer %q gives a map of probabilities, which cross_entropy would take for logits; make the softmax the last step, or remove it",
			last.Position, last.Name)
	}
	t.first, t.allowsTuning = (&weights.File{Tensors: tensors}).Encode(), engine.AllowsTuning(tensors)
	t.job.Probabilities = net.LossReadsProbabilities(meaning)
	return nil
}

func describeStart(path string, start *parameters.Start) string {
	loaded := start.Loaded
	if len(loaded) > 6 {
		loaded = []string{loaded[0], loaded[1], "...", loaded[len(loaded)-1]}
	}
	note := fmt.Sprintf("loaded from %s: %s", path, strings.Join(loaded, ", "))
	if len(loaded) < len(start.Loaded) {
		note += fmt.Sprintf(" (%d layers)", len(start.Loaded))
	}
	if start.New != nil {
		note += "; new: " + strings.Join(start.New, ", ")
	}
	if start.Dropped != nil {
		note += "; left out: " + strings.Join(start.Dropped, ", ")
	}
	return note
}
