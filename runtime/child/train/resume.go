package train

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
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
	BF16              bool `json:",omitempty"`
}

func identify(job *Job, set *data.Set, first []byte) identity {
	return identity{job.Spec, set.Fingerprint, fmt.Sprintf("%.16x", sha256.Sum256(first)), job.Seed, job.Schedule.Epochs, job.BF16}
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
	add(now.Data != then.Data, "the data has changed")
	add(now.Seed != then.Seed, "the seed was %d", then.Seed)
	add(now.Epochs != then.Epochs, "there were %d epochs", then.Epochs)
	add(now.BF16 && !then.BF16, "the precision was float32")
	add(then.BF16 && !now.BF16, "the precision was bf16")
	add(now.First != then.First && now.Spec == then.Spec && now.Seed == then.Seed, "the --init weights have changed")
	return strings.Join(changes, ", and ")
}

// receipt goes into a finished run's weights, so that resuming it needs no checkpoint.
type receipt struct {
	identity
	KeptEpoch int
	weights   weights.Tensors
}

func (r receipt) metadata() map[string]string {
	text, _ := json.Marshal(r) // it holds only strings and integers
	return map[string]string{ReceiptKey: string(text)}
}

// resume restores the checkpoint if the job asks for that. If the run has
// finished already, it returns its receipt.
func (r *run) resume() (*receipt, error) {
	path := r.job.Checkpoint()
	atomicfile.RemoveLeftovers(path)
	if !r.job.Resume {
		return nil, nil
	}
	saved, err := readSnapshot(path)
	if errors.Is(err, os.ErrNotExist) {
		return r.finishedBefore(), nil
	}
	if err == nil && saved.Identity != r.Identity {
		err = fmt.Errorf("%s: cannot resume: %s", path, r.Identity.changes(saved.Identity))
	}
	if err != nil {
		return nil, fmt.Errorf("%w; leave out --resume to start afresh", err)
	}
	r.saver.first = saved
	return nil, r.restore(saved)
}

func (r *run) finishedBefore() *receipt {
	var earlier receipt
	file, err := weights.Read(r.job.Output)
	switch {
	case err != nil || json.Unmarshal([]byte(file.Metadata[ReceiptKey]), &earlier) != nil || r.job.Observe:
		r.emit(Event{Note: "there is no checkpoint; starting afresh"})
	case earlier.identity != r.Identity:
		r.emit(Event{Note: fmt.Sprintf("since %s was trained, %s; starting afresh", r.job.Output, r.Identity.changes(earlier.identity))})
	default:
		r.emit(Event{Note: "this run has finished already"})
		r.Steps, earlier.weights = r.job.Schedule.Epochs*r.batches, file.Tensors
		return &earlier
	}
	return nil
}
