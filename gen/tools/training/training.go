// Package training compiles a network's trainer, runs it as a child process
// and passes on what it reports.
package training

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"runtime/debug"
	"strings"

	"kiln/gen/compiler"
	"kiln/runtime/child/train"
	"kiln/spec"
)

// ErrInterrupted is returned by a run that was stopped and can be resumed.
var ErrInterrupted = errors.New("interrupted")

// Options is what the command line adds to a spec.
type Options struct {
	Data, Test string // Test may be empty: then Data's test part is used, if it has one
	Init       string // a weights file to start from, or empty
	Output     string
	Seed       *uint64 // nil for the spec's
	Epochs     *int    // likewise
	Resume     bool
	Progress   bool             // report progress within epochs
	Observe    bool             // report gradients, held-out samples and a tiny network's weights
	Compile    compiler.Options // the user's choices, to which training adds its own
}

// Trainer is a compiled run, ready to start.
type Trainer struct {
	command *exec.Cmd
	job     *train.Job
	first   []byte
	notes   []string

	allowsTuning bool // of the first weights
}

// Prepare checks what it can, and compiles the network.
func Prepare(net *spec.Network, options Options) (*Trainer, error) {
	if net.Train == nil || net.Loss == "" {
		return nil, fmt.Errorf("%s: training needs both a loss and a train section", net.Output().Position.File)
	}
	job, err := newJob(net, options)
	if err != nil {
		return nil, err
	}
	t := &Trainer{job: job}
	if err := t.initialise(net, options.Init); err != nil {
		return nil, err
	}
	if options.Compile.Batch, err = fitBatch(net.Learner(), job, options.Compile); err != nil {
		return nil, err
	}
	options.Compile.Here = t.allowsTuning
	if t.command, err = command(net.Learner(), job, options.Compile); err != nil {
		return nil, err
	}
	return t, nil
}

// Run trains, and hands each event to handle. Cancelling the context
// interrupts the run, after a checkpoint.
func (t *Trainer) Run(ctx context.Context, handle func(train.Event)) error {
	for _, note := range t.notes {
		handle(train.Event{Note: note})
	}
	var crash bytes.Buffer
	t.command.Stderr = &crash
	requests, err := t.command.StdinPipe()
	if err != nil {
		return err
	}
	events, err := t.command.StdoutPipe()
	if err != nil {
		return err
	}
	debug.FreeOSMemory() // the compiler's, before the trainer needs its own
	if err := t.command.Start(); err != nil {
		return err
	}
	go t.send(ctx, requests)
	var last train.Event
	train.Receive(events, func(event train.Event) {
		last = event
		handle(event)
	})
	err = t.command.Wait()
	switch {
	case last.Result != nil:
		return nil
	case last.Failure != "":
		return errors.New(last.Failure)
	case last.Interrupted || t.command.ProcessState.ExitCode() == train.ExitInterrupted:
		return ErrInterrupted
	}
	return explainCrash(crash.String(), err)
}

func explainCrash(stderr string, status error) error {
	cause, _, _ := strings.Cut(stderr, "\n")
	if cause = cmp.Or(cause, fmt.Sprint(status)); strings.Contains(cause, "memory") || cause == "signal: killed" {
		cause += "; if memory ran out, lower the batch"
	}
	return fmt.Errorf("training ended unexpectedly: %s", cause)
}

// send ignores errors: they mean that the child has ended, which Run explains.
func (t *Trainer) send(ctx context.Context, requests io.Writer) {
	_ = train.Send(requests, t.job, t.first)
	context.AfterFunc(ctx, func() { _ = train.Interrupt(requests) })
	t.first = nil
	debug.FreeOSMemory() // or the first weights would be held for the whole run
}
