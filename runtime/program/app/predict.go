package app

import (
	"cmp"
	"encoding/json"
	"errors"
	"runtime"
	"slices"

	"kiln/runtime/data"
	"kiln/runtime/model"
)

type predictCommand struct {
	Paths []string `arg:"" optional:"" name:"path" help:"Pictures, sounds, tables, texts, arrays, JSON, or folders of them. With none, or -, standard input."`
	Top   int      `short:"k" aliases:"top-k" placeholder:"K" help:"Give the K likeliest classes."`
	JSON  bool     `name:"json" help:"Print a line of JSON for each sample."`
	CSV   bool     `name:"csv" help:"Print CSV with a header."`

	Keep    []string   `placeholder:"COLUMN" sep:"none" help:"Copy this column of a table beside each answer, in CSV unless --json is given. Repeat it for more."`
	KeepAll bool       `help:"Likewise, every column."`
	Shard   data.Shard `placeholder:"I/N" help:"Answer only the I-th of N equal parts of the input, counting from 0."`

	Column []string `placeholder:"COLUMN" sep:"none" help:"For a model of text: the column of a table to read. Give two for a pair."`
	Prompt string   `placeholder:"NAME" help:"For a model of text: the prompt to put before each text, instead of its default."`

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
	if err := c.checkTextFlags(m.Encoding().Text); err != nil {
		return err
	}
	if len(c.Paths) == 0 {
		c.Paths = []string{standardInput}
	}
	if first := slices.Index(c.Paths, standardInput); slices.Contains(c.Paths[first+1:], standardInput) {
		return errors.New("standard input can be read only once")
	}
	keep := data.Keep{Columns: c.Keep, All: c.KeepAll}
	reader := &reader{m.Encoding(), data.Limits{AllowDrift: c.AllowDrift, Keep: keep, Shard: c.Shard, TextColumns: c.Column, Prompt: c.Prompt}, s.stdin, s.Network.Data}
	inputs := reader.list(c.Paths)
	out := c.printer(s, m, keep)
	table, isCSV := out.(*csvPrinter)
	// The shards' answers can be joined end to end only if all have the same header.
	if isCSV && keep.Any() && c.Shard.Count > 1 && len(inputs) > 1 {
		if columns := reader.firstColumns(inputs); columns != nil {
			if err := table.writeHeader(columns); err != nil {
				return err
			}
		}
	}
	var failure error // the latest, which ends the run; those before it are printed as they pass
	stream := m.NewStream(func(r model.Reply) error {
		if isCSV && r.Err == nil {
			r.Err = table.checkColumns(r)
		}
		if r.Err != nil {
			if failure != nil {
				s.warn(failure)
			}
			failure = r.Err
		}
		return out.print(r)
	})
	for sample := range reader.readAhead(reader.share(inputs), cmp.Or(s.flags.Threads, runtime.GOMAXPROCS(0))) {
		if err := stream.Add(sample); err != nil {
			return errors.Join(failure, err, out.finish())
		}
	}
	err = stream.Flush()
	return errors.Join(failure, err, out.finish())
}

// Validate is called by the flag parser.
func (c *predictCommand) Validate() error {
	if c.JSON && c.CSV {
		return errors.New("--json and --csv cannot be used together")
	}
	if c.KeepAll && c.Keep != nil {
		return errors.New("--keep and --keep-all cannot be used together")
	}
	return nil
}

func (c *predictCommand) checkTextFlags(input *data.TextInput) (err error) {
	switch {
	case len(c.Column) > 2:
		err = errors.New("--column names one column, or two for a pair")
	case input != nil:
		_, err = input.FindPrompt(c.Prompt)
	case c.Column != nil || c.Prompt != "":
		err = errors.New("--column and --prompt are for a model that has a tokenizer")
	}
	return err
}

func (c *predictCommand) printer(s *session, m *model.Model, keep data.Keep) printer {
	switch {
	case c.JSON:
		return jsonPrinter{json.NewEncoder(s.stdout), c.Top}
	case c.CSV || keep.Any():
		return newCSVPrinter(s.stdout, m, c.Top, keep)
	}
	return textPrinter{s, c.Top}
}
