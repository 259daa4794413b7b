package engine

import (
	"math"
	"slices"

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
	Seed    uint64 // with Step, decides dropout
}

// Trainer runs a program forward and backward. One goroutine may use it at a time.
type Trainer struct {
	program  *Program
	frames   []*Frame
	team     *team
	governor governor
	phases   []phaseJob
	batch    Batch
	update   Update
	observe  Observer
}

// phaseJob is a phase as tasks.
type phaseJob struct {
	*Phase
	trainer *Trainer
	parts   []stepPart
}

type stepPart struct {
	step *Step
	part int
}

// NewTrainer chooses among programs and loads weights into the one chosen.
func NewTrainer(programs []*Program, tensors weights.Tensors, options Options) (*Trainer, error) {
	program, err := options.program(programs)
	if err != nil {
		return nil, err
	}
	t := &Trainer{program: program, team: newTeam(options.threads()), frames: make([]*Frame, options.threads())}
	t.frames[0] = newFrame(program, allocate(program.WeightWords), allocate(program.WholeWords))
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
func newPhaseJob(t *Trainer, phase *Phase) phaseJob {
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
	return ceilDiv(j.trainer.update.Samples, j.Shard)
}

func (j *phaseJob) runTask(worker, task int) {
	t := j.trainer
	if t.frames[worker] == nil {
		t.frames[worker] = newFrame(t.program, t.memory(), t.frames[0].memory[Whole])
	}
	f := t.frames[worker]
	f.batch, f.update, f.observer = t.batch, t.update, t.observe
	if j.Shard == 0 {
		f.position[Slot] = j.parts[task].part
		f.seek(0, 0, t.update.Samples)
		f.runPart(j.parts[task].step, j.parts[task].part)
		return
	}
	f.position[Slot] = task
	f.runShard(j.Phase, task*j.Shard, min(j.Shard, t.update.Samples-task*j.Shard), (*Frame).runStep)
}

func (t *Trainer) memory() []float32 { return t.frames[0].memory[Weights] }

func (t *Trainer) begin(batch Batch, update Update) {
	t.batch, t.update = batch, update
	settings := t.memory()[t.program.Settings:]
	settings[SettingSamples], settings[SettingRate] = float32(update.Samples), float32(update.Rate)
	if decays := t.program.Decays; decays[0] > 0 {
		settings[SettingFirstCorrection] = float32(1 / (1 - math.Exp(float64(update.Step)*math.Log(decays[0]))))
		settings[SettingSecondCorrection] = float32(1 / math.Sqrt(1-math.Exp(float64(update.Step)*math.Log(decays[1]))))
	}
}

// Step trains on one batch. Its result does not depend on the number of threads.
func (t *Trainer) Step(batch Batch, update Update) {
	t.begin(batch, update)
	t.governor.run(t.program.Cycles*t.program.Samples, func(share bool) {
		for i := range t.phases {
			cycles := 0
			if share {
				cycles = t.phases[i].Cycles
			}
			t.team.run(&t.phases[i], t.phases[i].tasks(), cycles)
		}
	})
}

// Observe sets an observer, which workers call concurrently, or with nil removes it.
func (t *Trainer) Observe(observer Observer) { t.observe = observer }

// Weights returns a copy of the weights and running statistics.
func (t *Trainer) Weights() weights.Tensors { return t.program.fetch(t.memory(), Parameter) }

// State returns a copy of the optimiser's moments.
func (t *Trainer) State() weights.Tensors { return t.program.fetch(t.memory(), Moment) }

// Deferred returns the tensors of a role without copying them. They change with the next step.
func (t *Trainer) Deferred(role Role) map[string]weights.Deferred {
	return t.program.deferred(t.memory(), role)
}

// Gradients returns the last step's gradients, if the program keeps them.
func (t *Trainer) Gradients() weights.Tensors { return t.program.fetch(t.memory(), Gradient) }

// Restore sets the weights, and the optimiser's moments: to zero if state is nil.
func (t *Trainer) Restore(tensors, state weights.Tensors) error {
	if t.batch != nil {
		clear(t.memory())
	}
	if err := t.program.load(t.frames[0], tensors); err != nil || state == nil {
		return err
	}
	return t.program.store(t.memory(), Moment, state)
}

// Close frees the workers' memory. Their goroutines end whenever they are idle.
func (t *Trainer) Close() { clear(t.frames[1:]) }
