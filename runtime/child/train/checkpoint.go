package train

import (
	"bytes"
	"encoding/base64"
	"encoding/gob"
	"fmt"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"time"

	"kiln/runtime/engine"
	"kiln/runtime/system/atomicfile"
	"kiln/runtime/weights"
)

const (
	stateKey      = "kiln.checkpoint"
	weightsPrefix = "weights/"
	momentsPrefix = "optimizer/"
	bestPrefix    = "best/"

	checkpointInterval = 3 * time.Second
	// Large networks are saved more rarely, so that copying takes a hundredth of the time at most.
	intervalPerCopy = 100
)

// snapshot is a copy of everything that the rest of a run depends on.
type snapshot struct {
	state
	weights, moments, best weights.Tensors
}

// checkpoint returns a snapshot's file, which reads the trainer's memory as it is written.
func (r *run) checkpoint() *weights.File {
	file := (&snapshot{state: r.state, best: r.best}).file()
	for prefix, role := range map[string]engine.Role{weightsPrefix: engine.Parameter, momentsPrefix: engine.Moment} {
		for name, tensor := range r.trainer.Deferred(role) {
			file.Deferred[prefix+name] = tensor
		}
	}
	return file
}

func (r *run) restore(s *snapshot) error {
	r.state, r.best = s.state, s.best
	return r.trainer.Restore(s.weights, s.moments)
}

// groups returns the snapshot's tensors by their prefix in a checkpoint.
func (s *snapshot) groups() map[string]*weights.Tensors {
	return map[string]*weights.Tensors{weightsPrefix: &s.weights, momentsPrefix: &s.moments, bestPrefix: &s.best}
}

func (s *snapshot) file() *weights.File {
	var encoded bytes.Buffer
	_ = gob.NewEncoder(&encoded).Encode(s.state) // its types all encode, and a buffer takes everything
	file := &weights.File{
		Tensors: weights.Tensors{}, Deferred: map[string]weights.Deferred{},
		Metadata: map[string]string{stateKey: base64.StdEncoding.EncodeToString(encoded.Bytes())},
	}
	for prefix, group := range s.groups() {
		for name, tensor := range *group {
			file.Tensors[prefix+name] = tensor
		}
	}
	return file
}

func readSnapshot(path string) (*snapshot, error) {
	file, err := weights.Read(path)
	if err != nil {
		return nil, err
	}
	s := &snapshot{}
	encoded := base64.NewDecoder(base64.StdEncoding, strings.NewReader(file.Metadata[stateKey]))
	if gob.NewDecoder(encoded).Decode(&s.state) != nil || s.Steps < 0 {
		return nil, fmt.Errorf("%s: not a checkpoint, or a damaged one", path)
	}
	for prefix, group := range s.groups() {
		for name, tensor := range file.Tensors {
			if name, ok := strings.CutPrefix(name, prefix); ok {
				if *group == nil {
					*group = weights.Tensors{}
				}
				(*group)[name] = tensor
			}
		}
	}
	return s, nil
}

// collect frees the copies of large weights at once. Left alone, Go would wait
// until the heap, which holds all the network's memory, had doubled.
func collect() {
	const largeHeap = 64 << 20
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	if metrics.Read(heap); heap[0].Value.Uint64() > largeHeap {
		debug.FreeOSMemory()
	}
}

// saver drafts a checkpoint between two steps, and flushes it while training goes on.
type saver struct {
	path    string
	first   *snapshot    // where the run began; nil once the file has a later one
	held    func() error // puts a later one in place; its weights are not yet tried
	next    time.Time
	writing chan error
}

func draft(path string, file *weights.File) func() error {
	d, err := atomicfile.NewDraft(path, file)
	if err != nil {
		return func() error { return err }
	}
	return d.Commit
}

func (s *saver) due() bool { return time.Now().After(s.next) }

func (s *saver) hold(checkpoint *weights.File) {
	began := time.Now()
	s.held = draft(s.path, checkpoint)
	s.next = time.Now().Add(max(checkpointInterval, intervalPerCopy*time.Since(began)))
}

// commit starts to flush the checkpoint that is held. Its error is that of the one before.
func (s *saver) commit() error {
	if err := s.wait(); err != nil {
		return err
	}
	s.flush()
	return nil
}

// forgetFirst frees large first weights, saving them unless they came from the file.
func (s *saver) forgetFirst(resumed bool) {
	if !resumed {
		s.held = draft(s.path, s.first.file())
		s.flush()
	}
	s.first = nil
	collect()
}

func (s *saver) flush() {
	replace, done := s.held, make(chan error, 1)
	s.first, s.held, s.writing = nil, nil, done
	go func() { done <- replace() }()
}

// last returns the latest snapshot whose weights are known to be good.
func (s *saver) last() (*snapshot, error) {
	if s.first != nil {
		return s.first, nil
	}
	return readSnapshot(s.path)
}

func (s *saver) wait() error {
	done := s.writing
	if s.writing = nil; done == nil {
		return nil
	}
	return <-done
}

// settle waits for the checkpoint being flushed, and drops one that is held.
func (s *saver) settle() error {
	err := s.wait()
	if s.held != nil {
		s.held = nil
		atomicfile.RemoveLeftovers(s.path)
	}
	return err
}

func (r *run) interrupt() error {
	if err := r.saver.settle(); err != nil {
		return err
	}
	if err := atomicfile.Stream(r.saver.path, r.checkpoint()); err != nil {
		return err
	}
	return errInterrupted
}
