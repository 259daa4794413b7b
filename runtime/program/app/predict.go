package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"kiln/runtime/model"
)

type predictCommand struct {
	Paths []string `arg:"" optional:"" name:"path" help:"Images, tables, arrays, or folders of them. With none, or -, standard input."`
	Top   int      `short:"k" aliases:"top-k" placeholder:"K" help:"Give the K likeliest classes."`
	JSON  bool     `name:"json" help:"Print a line of JSON for each sample."`
}

// Run goes on past an input that it cannot read: that is named, and fails the run.
func (c *predictCommand) Run(s *session) error {
	if c.Top < 0 {
		return errors.New("--top cannot be negative")
	}
	m, _, err := s.open()
	if err != nil {
		return err
	}
	defer m.Close()
	if len(c.Paths) == 0 {
		c.Paths = []string{standardInput}
	}
	if first := slices.Index(c.Paths, standardInput); slices.Contains(c.Paths[first+1:], standardInput) {
		return errors.New("standard input can be read only once")
	}
	ctx, stopReading := context.WithCancel(context.Background())
	defer stopReading()
	p := &printer{session: s, command: c, model: m}
	queue := m.NewQueue(p.print)
	for in := range s.readAhead(ctx, c.Paths, m.Encoding(), cmp.Or(s.flags.Threads, runtime.GOMAXPROCS(0))) {
		for sample := range in.samples {
			p.names = append(p.names, sample.name)
			if err := queue.Add(sample.values); err != nil {
				return err
			}
		}
		p.failures = append(p.failures, in.err)
	}
	err = queue.Flush()
	return errors.Join(append(p.failures, err)...)
}

// printer gives each sample a line, in the order of the input.
type printer struct {
	*session
	command  *predictCommand
	model    *model.Model
	names    []string // of the samples in the queue
	failures []error
}

func (p *printer) print(output []float32) error {
	name := p.names[0]
	p.names = p.names[1:]
	prediction, err := p.model.Interpret(output)
	if err != nil {
		p.failures = append(p.failures, fmt.Errorf("%s: %w", name, err))
		return nil
	}
	record := prediction.Record(p.command.Top)
	if p.command.JSON {
		record.Source = name
		return json.NewEncoder(p.stdout).Encode(record)
	}
	p.printf("%s", plain(name))
	for _, value := range prediction.Values {
		p.printf("\t%.6g", value)
	}
	scores := record.Top
	if scores == nil {
		scores = prediction.Top(max(len(record.Labels), 1))
	}
	for _, score := range scores {
		p.printf("\t%s\t%.4f", plain(score.Label), score.Probability)
	}
	p.printf("\n")
	return nil
}
