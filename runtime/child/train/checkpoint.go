package train

import (
	"bytes"
	"encoding/base64"
	"encoding/gob"
	"fmt"
	"runtime/debug"
	"runtime/metrics"
	"strings"

	"kiln/runtime/engine"
	"kiln/runtime/weights"
)

const (
	stateKey      = "kiln.checkpoint"
	weightsPrefix = "weights/"
	momentsPrefix = "optimizer/"
	bestPrefix    = "best/"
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
