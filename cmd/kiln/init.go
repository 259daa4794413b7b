package main

import (
	"fmt"
	"os"
	"path/filepath"

	"al.essio.dev/pkg/shellescape"

	"kiln/gen/tools/suggest"
	"kiln/runtime/data"
	"kiln/runtime/system/atomicfile"
)

type initCommand struct {
	Data    string   `arg:"" help:"A CSV or TSV file, a folder of pictures or of IDX files, or an .npz file."`
	Target  []string `placeholder:"COLUMN" sep:"none" help:"The column to predict: a name, or a position from 1. Repeat it for several quantities."`
	Task    string   `enum:",classify,regress" default:"" placeholder:"classify|regress" help:"Whether the target is a class or a quantity, if its values do not show it."`
	From    string   `placeholder:"DIR" help:"Fine-tune the network that kiln import wrote there."`
	Header  *bool    `negatable:"" help:"Whether a table's first row names its columns, if the file does not show it."`
	Decimal string   `placeholder:"MARK" help:"A table's decimal mark, a point or a comma, if the file does not show it."`
	Output  string   `short:"o" placeholder:"SPEC" help:"Where to write the spec, instead of standard output."`
}

func (c *initCommand) Run() error {
	if c.Decimal != "" && c.Decimal != "." && c.Decimal != "," {
		return fmt.Errorf("--decimal is . or , but not %q", c.Decimal)
	}
	s, err := suggest.Spec(suggest.Request{
		Path: c.Data, Targets: c.Target, Task: data.Task(c.Task), Header: c.Header, Decimal: c.Decimal, From: c.From,
	})
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "%s: %s\n", c.Data, s.Summary)
	for _, note := range s.Notes {
		fmt.Fprintln(os.Stderr, "  "+note)
	}
	if c.Output == "" || c.Output == "-" {
		_, err := os.Stdout.Write(s.Spec)
		return err
	}
	if old, err := os.Stat(c.Output); err == nil {
		for _, path := range s.Sources {
			if source, err := os.Stat(path); err == nil && os.SameFile(old, source) {
				return fmt.Errorf("%s: the spec is made from this file; give -o another name", c.Output)
			}
		}
	}
	if err := atomicfile.Write(c.Output, s.Spec); err != nil {
		return err
	}
	c.printNextSteps(s)
	return nil
}

func (c *initCommand) printNextSteps(s *suggest.Suggestion) {
	stem := c.Output[:len(c.Output)-len(filepath.Ext(c.Output))]
	train := []string{"kiln", "train", c.Output, "--data", c.Data, "-o", stem + ".safetensors"}
	if s.Weights != "" {
		train = append(train, "--init", s.Weights)
	}
	build := []string{"kiln", "build", c.Output, "--weights", stem + ".safetensors", "-o", stem + "-model"}
	fmt.Fprintf(os.Stderr, "wrote %s; next:\n  %s\n  %s\n", c.Output, shellescape.QuoteCommand(train), shellescape.QuoteCommand(build))
}
