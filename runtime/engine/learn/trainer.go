// Package learn runs generated programs that train. Nothing that only predicts links it.
package learn

import (
	"math"
	"slices"

	"kiln/runtime/engine"
	"kiln/runtime/weights"
)

// Batch supplies the samples of one step. Workers call it concurrently, once
// for each sample.
type Batch interface {
	// Input writes a sample as the network's callers pass it.
	Input(sample int, dst []float32)
	// Loss reads a sample's outputs and writes the gradient of the batch's loss.
	Loss(sample int, output, gradient []float32)
}

// Update describes one step of training.
type Update struct {
	Samples int
	Rate    float64
	Step    int    // counts from 1
	Seed    uint64 // with engine.Step, decides dropout
}

// Trainer runs a program forward and backward. One goroutine may use it at a time.
type Trainer struct {
	program  *engine.Program
	frames   []*engine.Frame
	team     *engine.Team
	governor engine.Governor
	phases   []phaseJob
	batch    Batch
	update   Update
	observe  engine.Observer

	// A ragged batch is read before the step, since its lengths place its arrays.
	records []float32
	starts  []int
}

// phaseJob is a phase as tasks.
type phaseJob struct {
	*engine.Phase
	trainer *Trainer
	parts   []stepPart
}

type stepPart struct {
	step *engine.Step
	part int
}

// NewTrainer chooses among programs and loads weights into the one chosen. Restore keeps that choice.
func NewTrainer(programs []*engine.Program, tensors weights.Tensors, options engine.Options) (*Trainer, error) {
	program, err := options.ProgramFor(programs, tensors)
	if err != nil {
		return nil, err
	}
	t := &Trainer{program: program, team: engine.NewTeam(options.Workers()), frames: make([]*engine.Frame, options.Workers())}
	t.frames[0] = engine.NewFrame(program)
	for i := range program.Phases {
		t.phases = append(t.phases, newPhaseJob(t, &program.Phases[i]))
	}
	if err := t.Restore(tensors, nil); err != nil {
		return nil, err
	}
	return t, nil
}

// newPhaseJob orders the parts so that any range of tasks holds the same range
// of every step's parts: that balances the workers, and keeps each with its weights.
func newPhaseJob(t *Trainer, phase *engine.Phase) phaseJob {
	job := phaseJob{Phase: phase, trainer: t}
	if phase.Shard > 0 {
		return job
	}
	for i := range phase.Stages[0].Steps {
		step := &phase.Stages[0].Steps[i]
		for part := range step.Parts {
			job.parts = append(job.parts, stepPart{step, part})
		}
	}
	slices.SortStableFunc(job.parts, func(a, b stepPart) int { return (2*a.part+1)*b.step.Parts - (2*b.part+1)*a.step.Parts })
	return job
}

func (j *phaseJob) tasks() int {
	if j.Shard == 0 {
		return len(j.parts)
	}
	return (j.trainer.update.Samples + j.Shard - 1) / j.Shard
}

func (j *phaseJob) RunTask(worker, task, next int) {
	t := j.trainer
	if t.frames[worker] == nil {
		t.frames[worker] = t.frames[0].Sibling(t.program)
	}
	f := t.frames[worker]
	f.Owner, f.Observer = t, t.observe
	f.SetRagged(t.records, t.starts)
	if j.Shard == 0 {
		f.RunPart(j.parts[task].step, j.parts[task].part, t.update.Samples)
	} else {
		f.RunShard(j.Phase, task, next, t.update.Samples)
	}
}

func (t *Trainer) memory() []float32 { return t.frames[0].Weights() }

func (t *Trainer) begin(batch Batch, update Update) {
	t.batch, t.update = batch, update
	if t.program.MaxLength > 0 {
		t.readRagged()
	}
	settings := t.memory()[t.program.Settings:]
	settings[engine.SettingSamples], settings[engine.SettingRate] = float32(update.Samples), float32(update.Rate)
	if decays := t.program.Decays; decays[0] > 0 {
		settings[engine.SettingFirstCorrection] = float32(1 / (1 - math.Exp(float64(update.Step)*math.Log(decays[0]))))
		settings[engine.SettingSecondCorrection] = float32(1 / math.Sqrt(1-math.Exp(float64(update.Step)*math.Log(decays[1]))))
	}
}

// readRagged reads the batch. Its lengths must have been checked.
func (t *Trainer) readRagged() {
	size := t.program.InputSize
	t.records = slices.Grow(t.records[:0], t.update.Samples*size)[:t.update.Samples*size]
	for sample := range t.update.Samples {
		t.batch.Input(sample, t.records[sample*size:][:size])
	}
	if _, err := t.program.CountPositions(t.records); err != nil {
		panic(err)
	}
	t.starts = t.program.Starts(t.starts, t.records)
	t.frames[0].SetRagged(t.records, t.starts)
}

// Step trains on one batch. Its result does not depend on the number of threads.
func (t *Trainer) Step(batch Batch, update Update) {
	t.begin(batch, update)
	t.governor.Run(t.program.Cost(t.program.Samples, t.program.Positions), func(share bool) {
		for i := range t.phases {
			cycles := 0
			if share {
				cycles = t.phases[i].Cycles
			}
			t.team.Run(&t.phases[i], t.phases[i].tasks(), cycles)
		}
	})
}

// Observe sets an observer, which workers call concurrently, or with nil removes it.
func (t *Trainer) Observe(observer engine.Observer) { t.observe = observer }

// Weights returns a copy of the weights and running statistics.
func (t *Trainer) Weights() weights.Tensors { return t.fetch(engine.Parameter) }

// State returns a copy of the optimiser's moments.
func (t *Trainer) State() weights.Tensors { return t.fetch(engine.Moment) }

// Deferred returns the tensors of a role without copying them. They change with the next step.
func (t *Trainer) Deferred(role engine.Role) map[string]weights.Deferred {
	tensors := map[string]weights.Deferred{}
	for i := range t.program.Bindings {
		if b := &t.program.Bindings[i]; b.Role == role {
			tensors[b.Name] = weights.Deferred{Shape: slices.Clone(b.Shape), Fetch: func(spare []float32) []float32 { return b.Unpack(t.memory(), spare) }}
		}
	}
	return tensors
}

func (t *Trainer) fetch(role engine.Role) weights.Tensors {
	tensors := weights.Tensors{}
	for name, tensor := range t.Deferred(role) {
		tensors[name] = weights.Tensor{Shape: tensor.Shape, Data: tensor.Fetch(nil)}
	}
	return tensors
}

// Gradients returns the last step's gradients, if the program keeps them.
func (t *Trainer) Gradients() weights.Tensors { return t.fetch(engine.Gradient) }

// Restore sets the weights, and the optimiser's moments: to zero if state is nil.
func (t *Trainer) Restore(tensors, state weights.Tensors) error {
	if t.batch != nil {
		clear(t.memory())
	}
	if err := t.program.Load(t.frames[0], tensors); err != nil || state == nil {
		return err
	}
	return t.program.Store(t.memory(), engine.Moment, state)
}

// Close frees the workers' memory. Their goroutines end whenever they are idle.
func (t *Trainer) Close() { clear(t.frames[1:]) }
