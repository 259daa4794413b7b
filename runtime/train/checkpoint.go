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

	"kiln/runtime/atomicfile"
	"kiln/runtime/weights"
)

const (
	stateKey = "kiln.checkpoint"

	checkpointInterval = 3 * time.Second
	// Large networks are saved more rarely, so that copying takes a hundredth of the time at most.
	intervalPerCopy = 100
)

// snapshot is a copy of everything that the rest of a run depends on.
type snapshot struct {
	state
	weights, moments, best weights.Tensors
}

func (r *run) snapshot() *snapshot {
	return &snapshot{r.state, r.trainer.Weights(), r.trainer.State(), r.best}
}

func (r *run) restore(s *snapshot) error {
	r.state, r.best = s.state, s.best
	return r.trainer.Restore(s.weights, s.moments)
}

// groups returns the snapshot's tensors by their prefix in a checkpoint.
func (s *snapshot) groups() map[string]*weights.Tensors {
	return map[string]*weights.Tensors{"weights/": &s.weights, "optimizer/": &s.moments, "best/": &s.best}
}

func (s *snapshot) write(path string) error {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(s.state); err != nil {
		return err
	}
	file := weights.File{Tensors: weights.Tensors{}, Metadata: map[string]string{stateKey: base64.StdEncoding.EncodeToString(encoded.Bytes())}}
	for prefix, group := range s.groups() {
		for name, tensor := range *group {
			file.Tensors[prefix+name] = tensor
		}
	}
	return atomicfile.Stream(path, &file)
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

// saver writes checkpoints while training goes on.
type saver struct {
	path    string
	first   *snapshot // where the run began; nil once the file has a later one
	held    *snapshot // a later one, not yet tried
	next    time.Time
	writing chan error
}

func (s *saver) due() bool { return time.Now().After(s.next) }

func (s *saver) hold(take func() *snapshot) {
	began := time.Now()
	collect()
	s.held = take()
	s.next = time.Now().Add(max(checkpointInterval, intervalPerCopy*time.Since(began)))
}

// commit starts to write the snapshot that is held. Its error is that of the write before.
func (s *saver) commit() error {
	if err := s.wait(); err != nil {
		return err
	}
	taken, done := s.held, make(chan error, 1)
	s.first, s.held, s.writing = nil, nil, done
	go func() { done <- taken.write(s.path) }()
	return nil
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

func (r *run) interrupt() error {
	if err := r.saver.wait(); err != nil {
		return err
	}
	if err := r.snapshot().write(r.saver.path); err != nil {
		return err
	}
	return errInterrupted
}
