package main

import (
	"os"

	"kiln/spec"
)

type schemaCommand struct{}

func (*schemaCommand) Run() error {
	_, err := os.Stdout.Write(spec.Schema())
	return err
}
