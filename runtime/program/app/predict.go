package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"runtime"
	"slices"
	"strings"

	"kiln/runtime/data"
	"kiln/runtime/model"
)

type predictCommand struct {
	Paths []string `arg:"" optional:"" name:"path" help:"Images, tables, arrays, JSON, or folders of them. With none, or -, standard input."`
	Top   int      `short:"k" aliases:"top-k" placeholder:"K" help:"Give the K likeliest classes."`
	JSON  bool     `name:"json" help:"Print a line of JSON for each sample."`

	AllowDrift bool `help:"Answer a table even if a column is mostly unlike training's."`
}

// Run goes on past a file or a row that it cannot read: that is named, and fails the run.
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
	var failure error // the latest, which ends the run; those before it are printed as they pass
	stream := m.NewStream(func(r model.Reply) error {
		if r.Err != nil {
			if failure != nil {
				s.warn(failure)
			}
			failure = r.Err
		}
		return c.print(s, r)
	})
	reader := &reader{m.Encoding(), data.Limits{AllowDrift: c.AllowDrift}, s.stdin}
	for in := range reader.readAhead(ctx, c.Paths, cmp.Or(s.flags.Threads, runtime.GOMAXPROCS(0))) {
		for sample := range in {
			if err := stream.Add(sample); err != nil {
				return err
			}
		}
	}
	err = stream.Flush()
	return errors.Join(failure, err)
}

// print gives a sample its line, even if it failed.
func (c *predictCommand) print(s *session, r model.Reply) error {
	if c.JSON {
		record := r.Record(c.Top)
		record.Source = r.Name
		return json.NewEncoder(s.stdout).Encode(record)
	}
	if _, isFile := errors.AsType[fileError](r.Err); isFile {
		return nil // the other lines say whose they are
	}
	s.printf("%s", plain(r.Name))
	if r.Err != nil {
		s.printf("\terror: %s\n", plain(strings.TrimPrefix(r.Err.Error(), r.Name+": ")))
		return nil
	}
	for i := range r.Values {
		s.printf("\t%s", r.FormatValue(i, 6))
	}
	record := r.Prediction.Record(c.Top)
	for _, share := range record.Shares {
		s.printf("\t%s\t%.4f", plain(share.Label), share.Share)
	}
	scores := record.Top
	if scores == nil {
		scores = r.Top(max(len(record.Labels), 1))
	}
	for _, score := range scores {
		s.printf("\t%s\t%.4f", plain(score.Label), score.Probability)
	}
	for port, values := range r.OtherOutputs() {
		s.printf("\t%s: %s", plain(port.Name), port.AppendJSON(nil, values, port.SampleShape()))
	}
	if r.Unusual != nil {
		s.printf("\tunusual: %s", plain(strings.Join(r.Unusual, ", ")))
	}
	s.printf("\n")
	return nil
}
