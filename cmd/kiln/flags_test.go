package main

import (
	"testing"

	"github.com/alecthomas/kong"
)

func TestFlagsAreAlikeInEveryCommand(t *testing.T) {
	parser, err := kong.New(&commands{})
	if err != nil {
		t.Fatal(err)
	}
	shorts := map[string]rune{"weights": 'w', "output": 'o'}
	for _, command := range parser.Model.Leaves(true) {
		for _, flag := range command.Flags {
			if short, ok := shorts[flag.Name]; ok && flag.Short != short {
				t.Errorf("%s --%s lacks -%c", command.Path(), flag.Name, short)
			}
			if !flag.IsBool() && !flag.HasDefault && flag.PlaceHolder == "" {
				t.Errorf("the help of %s --%s names its value by a Go type", command.Path(), flag.Name)
			}
		}
	}
}
