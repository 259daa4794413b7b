package train

import (
	"bufio"
	"encoding/gob"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"

	"kiln/runtime/engine"
	"kiln/runtime/system/atomicfile"
	"kiln/runtime/system/interrupt"
)

// request is the first thing on the standard input. Any byte after it asks the run to stop.
type request struct {
	Job     []byte // JSON, because gob cannot tell a pointer to false from nil
	Weights []byte
}

// Send gives a training process its job and its first weights, as a safetensors file.
func Send(w io.Writer, job *Job, first []byte) error {
	text, err := json.Marshal(job)
	if err != nil {
		return err
	}
	return gob.NewEncoder(w).Encode(request{text, first})
}

// Interrupt asks a training process to write a checkpoint and stop.
func Interrupt(w io.Writer) error {
	_, err := w.Write([]byte{0})
	return err
}

// Receive hands over a training process's events until there are no more.
func Receive(r io.Reader, handle func(Event)) {
	for decoder := gob.NewDecoder(r); ; {
		var event Event
		if decoder.Decode(&event) != nil {
			return // the caller can tell from the last event whether that was the end
		}
		handle(event)
	}
}

// Main is the whole of a training process, whose programs are for this machine's
// kernel set alone. Without held-out or test samples, predict may be nil;
// otherwise it gives the values that the loss takes.
func Main(train, predict []*engine.Program) {
	encoder := gob.NewEncoder(os.Stdout)
	r := &run{trainPrograms: train, predictPrograms: predict}
	r.emit = func(event Event) {
		if encoder.Encode(event) != nil {
			r.quit()
		}
	}
	first, err := r.receive()
	if err == nil {
		err = r.do(first)
	}
	switch {
	case errors.Is(err, errInterrupted):
		r.emit(Event{Interrupted: true})
	case err != nil:
		r.emit(Event{Failure: err.Error()})
	}
}

// receive reads the request, and from then on watches for reasons to stop.
func (r *run) receive() (first []byte, err error) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, interrupt.Signals()...)
	signal.Ignore(syscall.SIGPIPE) // which would end the process before quit could
	input := bufio.NewReader(os.Stdin)
	var received request
	if err := gob.NewDecoder(input).Decode(&received); err != nil {
		return nil, err
	}
	go func() {
		for {
			if _, err := input.ReadByte(); err != nil {
				r.quit()
			}
			signals <- os.Interrupt
		}
	}()
	go func() {
		for range signals {
			if !r.training.Load() {
				os.Exit(ExitInterrupted) // nothing is lost yet
			}
			r.stop.Store(true)
		}
	}()
	return received.Weights, json.Unmarshal(received.Job, &r.job)
}

// quit ends the process at once, since kiln is gone.
func (r *run) quit() {
	if path := r.checkpointPath.Load(); path != nil {
		atomicfile.RemoveLeftovers(*path)
		atomicfile.RemoveLeftovers(r.job.Output)
	}
	os.Exit(1)
}

// ExitInterrupted is the exit status that shells give to Ctrl-C.
const ExitInterrupted = 130
