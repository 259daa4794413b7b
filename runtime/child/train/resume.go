package train

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"kiln/runtime/data"
	"kiln/runtime/system/atomicfile"
	"kiln/runtime/weights"
)

// ReceiptKey is where the metadata of weights says which run wrote them.
const ReceiptKey = "kiln.run"

// identity is everything that decides a run's weights.
type identity struct {
	Spec, Data, First string
	Seed              uint64
	Epochs            int
	BF16              bool   `json:",omitempty"`
	Inherited         string `json:",omitempty"` // the encoding that came with --init; format 1 took none
}

func identify(job *Job, set *data.Set, first []byte) identity {
	return identity{job.Spec, set.Fingerprint, fmt.Sprintf("%.16x", sha256.Sum256(first)), job.Seed, job.Schedule.Epochs, job.BF16, job.inherited()}
}

// digest is short enough for a file's name.
func (now identity) digest() string {
	text, _ := json.Marshal(now) // it holds only strings and integers
	return fmt.Sprintf("%.4x", sha256.Sum256(text))
}

// changes says how a run differs from an earlier one.
func (now identity) changes(then identity) string {
	var changes []string
	add := func(changed bool, format string, args ...any) {
		if changed {
			changes = append(changes, fmt.Sprintf(format, args...))
		}
	}
	add(now.Spec != then.Spec, "the spec has changed")
	add(!data.SameData(now.Data, then.Data), "the data has changed")
	add(now.Seed != then.Seed, "the seed was %d", then.Seed)
	add(now.Epochs != then.Epochs, "there were %d epochs", then.Epochs)
	add(now.BF16 && !then.BF16, "the precision was float32")
	add(then.BF16 && !now.BF16, "the precision was bf16")
	otherStart := now.First != then.First || then.Inherited != "" && now.Inherited != then.Inherited
	add(otherStart && now.Spec == then.Spec && now.Seed == then.Seed, "the --init weights have changed")
	return strings.Join(changes, ", and ")
}

// receipt goes into a finished run's weights, so that resuming it needs no checkpoint.
type receipt struct {
	identity
	KeptEpoch int
	Format    int `json:",omitempty"`
	weights   weights.Tensors
}

func (r receipt) metadata() map[string]string {
	text, _ := json.Marshal(r) // it holds only strings and integers
	return map[string]string{ReceiptKey: string(text)}
}

// resume continues from this run's checkpoint, if there is one: that ends in the same weights as starting
// afresh. If the job asks to resume a run that has finished, it returns the receipt.
func (r *run) resume() (*receipt, error) {
	saved, obstacle := r.findCheckpoint()
	if saved != nil {
		r.saver.first = saved
		return nil, r.restore(saved)
	}
	if !r.job.Resume {
		if obstacle != nil {
			r.note(fmt.Sprintf("%v; it is kept, and this run's checkpoint is %s", obstacle, r.saver.path))
		}
		return nil, nil
	}
	finished, other := r.finishedBefore()
	switch {
	case finished != nil:
		r.note("this run has finished already")
	case obstacle != nil:
		return nil, fmt.Errorf("%w; leave out --resume to start afresh", obstacle)
	case other != nil:
		return nil, fmt.Errorf("%w; give -o another name, or leave out --resume to replace these weights", other)
	default:
		r.note("there is no checkpoint; starting afresh")
	}
	return finished, nil
}

// CheckpointPath returns where the checkpoint of an output usually is.
func CheckpointPath(output string) string { return output + ".checkpoint" }

// findCheckpoint chooses the checkpoint's path, and returns what this run has saved there. If something
// else has the usual name, the name gets a digest of the run, and the obstacle says why.
func (r *run) findCheckpoint() (saved *snapshot, obstacle error) {
	usual := CheckpointPath(r.job.Output)
	own := CheckpointPath(r.job.Output + "." + r.Identity.digest())
	r.saver.path = usual
	if saved, obstacle = r.readCheckpoint(usual); saved == nil && (obstacle != nil || exists(own)) {
		r.saver.path = own
		saved, _ = r.readCheckpoint(own) // if it is damaged, it is still this run's to replace
	}
	r.checkpointPath.Store(new(r.saver.path))
	atomicfile.RemoveLeftovers(r.saver.path)
	return saved, obstacle
}

// readCheckpoint returns neither a snapshot nor an error if there is no file.
func (r *run) readCheckpoint(path string) (*snapshot, error) {
	if !exists(path) {
		return nil, nil
	}
	saved, err := readSnapshot(path)
	if err == nil && r.Identity.changes(saved.Identity) != "" {
		return nil, fmt.Errorf("%s: cannot resume: %s", path, r.Identity.changes(saved.Identity))
	}
	return saved, err
}

// finishedBefore returns the output's receipt if this very run wrote it, and an error if it holds other weights.
func (r *run) finishedBefore() (*receipt, error) {
	var earlier receipt
	file, notWeights := weights.Read(r.job.Output)
	switch {
	case notWeights != nil:
		return nil, nil
	case json.Unmarshal([]byte(file.Metadata[ReceiptKey]), &earlier) != nil:
		return nil, fmt.Errorf("%s: cannot resume: no run of kiln's finished with these weights", r.job.Output)
	case r.Identity.changes(earlier.identity) != "":
		return nil, fmt.Errorf("%s: cannot resume: since it was trained, %s", r.job.Output, r.Identity.changes(earlier.identity))
	case r.job.Observe: // a report needs the run itself
		return nil, nil
	}
	r.Steps, r.Format, earlier.weights = r.job.Schedule.Epochs*r.batches, earlier.Format, file.Tensors
	return &earlier, nil
}

// retest ends a run that had finished already.
func (r *run) retest(finished *receipt) error {
	result := Result{KeptEpoch: finished.KeptEpoch}
	if err := r.score(finished.weights, &result); err != nil {
		return err
	}
	r.emit(Event{Result: &result})
	return nil
}
