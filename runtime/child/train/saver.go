package train

import (
	"fmt"
	"os"
	"time"

	"kiln/runtime/system/atomicfile"
	"kiln/runtime/weights"
)

const (
	checkpointInterval = 3 * time.Second
	// Large networks are saved more rarely, so that copying takes a hundredth of the time at most.
	intervalPerCopy = 100
)

// saver drafts a checkpoint between two steps, and flushes it while training goes on.
// One that cannot be written does not end the run, whose weights may still fit.
type saver struct {
	path    string
	note    func(string)
	first   *snapshot         // where the run began; nil once the file has a later one
	held    *atomicfile.Draft // a later one, whose weights are not yet tried
	next    time.Time
	writing chan error
	failed  bool // at least once
}

func (s *saver) due() bool { return time.Now().After(s.next) }

// hold reports whether the draft could be written.
func (s *saver) hold(checkpoint *weights.File) bool {
	began := time.Now()
	var err error
	s.held, err = atomicfile.NewDraft(s.path, checkpoint)
	s.next = time.Now().Add(max(checkpointInterval, intervalPerCopy*time.Since(began)))
	s.report(err)
	return err == nil
}

// commit starts to flush the checkpoint that is held.
func (s *saver) commit() {
	s.wait()
	draft, done := s.held, make(chan error, 1)
	s.first, s.held, s.writing = nil, nil, done
	go func() { done <- draft.Commit() }()
}

// forgetFirst frees large first weights, once the file has them.
func (s *saver) forgetFirst(resumed bool) {
	if resumed {
		s.first = nil
	} else if s.hold(s.first.file()) {
		s.commit()
	}
	collect()
}

// last returns the latest snapshot whose weights are known to be good.
func (s *saver) last() (*snapshot, error) {
	if s.first != nil {
		return s.first, nil
	}
	return readSnapshot(s.path)
}

func (s *saver) wait() {
	if s.writing != nil {
		s.report(<-s.writing)
		s.writing = nil
	}
}

// settle waits for the checkpoint being flushed, and drops one that is held.
func (s *saver) settle() {
	if s.wait(); s.held != nil {
		s.held.Discard()
		s.held = nil
	}
}

func (s *saver) report(err error) {
	if err != nil && !s.failed {
		s.failed = true
		s.note(fmt.Sprintf("%v; training goes on without this checkpoint", err))
	}
}

func (s *saver) exists() bool { return exists(s.path) }

func (s *saver) remove() error {
	if !s.exists() {
		return nil
	}
	return os.Remove(s.path)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
