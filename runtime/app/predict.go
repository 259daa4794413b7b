package app

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"kiln/runtime/data"
	"kiln/runtime/data/source"
	"kiln/runtime/model"
)

type predictCommand struct {
	Paths []string `arg:"" optional:"" name:"path" help:"Images, tables, arrays, or folders of them. With none, or -, standard input."`
	Top   int      `short:"k" aliases:"top-k" placeholder:"K" help:"Give the K likeliest classes."`
	JSON  bool     `name:"json" help:"Print a line of JSON for each sample."`
}

const standardInput = "-"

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
	p := &predictor{session: s, command: c, model: m}
	p.queue = m.NewQueue(p.print)
	if len(c.Paths) == 0 {
		c.Paths = []string{standardInput}
	}
	for _, path := range c.Paths {
		p.addPath(path)
	}
	return errors.Join(append(p.failures, p.queue.Flush())...)
}

// predictor prints a line for each sample, in the order of the input.
type predictor struct {
	*session
	command  *predictCommand
	model    *model.Model
	queue    *model.Queue
	names    []string // of the samples in the queue
	failures []error
}

func (p *predictor) note(err error) {
	if err != nil {
		p.failures = append(p.failures, err)
	}
}

func (p *predictor) addPath(path string) {
	if path == standardInput {
		p.note(p.add(p.stdin, "stdin"))
		return
	}
	files, err := source.Files(path)
	p.note(err)
	for _, name := range files {
		p.note(p.addFile(name))
	}
}

func (p *predictor) addFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(p.add(file, path), file.Close())
}

func (p *predictor) add(r io.Reader, name string) error {
	return source.Read(r, name, p.model.Encoding(), data.Limits{}, func(name string, sample []float32) error {
		p.names = append(p.names, name)
		return p.queue.Add(sample)
	})
}

func (p *predictor) print(output []float32) error {
	name := p.names[0]
	p.names = p.names[1:]
	prediction, err := p.model.Interpret(output)
	if err != nil {
		p.note(fmt.Errorf("%s: %w", name, err))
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
