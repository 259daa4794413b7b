// Package app is the command line of a built binary.
package app

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/alecthomas/kong"

	"kiln/runtime/engine"
	"kiln/runtime/model"
	"kiln/runtime/system/arguments"
	"kiln/runtime/weights"
)

// Bundle is what the generator builds into a binary.
type Bundle struct {
	Network model.Network
	Weights []byte        // a safetensors file
	Answers model.Answers // for those weights
}

type commands struct {
	Weights string `placeholder:"FILE" help:"Use these weights instead of the built-in ones."`
	Threads int    `placeholder:"N" help:"Compute on this many threads (default: all cores)."`
	ISA     string `name:"isa" placeholder:"NAME" help:"Use this set of kernels (default: KILN_ISA, or the best that the processor has)."`

	Threshold float64 `placeholder:"P" help:"Of two classes, answer the second from this probability up (default: the spec's, or the likelier class)."`

	Predict  predictCommand  `cmd:"" help:"Predict each sample in files, folders or standard input."`
	Eval     evalCommand     `cmd:"" help:"Measure the model on labelled data."`
	Serve    serveCommand    `cmd:"" help:"Answer predictions over HTTP."`
	Info     infoCommand     `cmd:"" help:"Describe the model."`
	Selftest selftestCommand `cmd:"" help:"Check known answers on every set of kernels that this processor has."`
}

// session is one run of the binary.
type session struct {
	Bundle
	flags  commands
	start  func(model.Network, *weights.File, engine.Options) (*model.Model, error)
	stdin  io.Reader
	stdout *bufio.Writer // keeps its first error for Flush, so prints need no checks
	stderr io.Writer
}

// Main runs the command that args name, and returns the exit status. The
// first argument is the program's name.
func Main(bundle Bundle, args []string) int {
	s := &session{Bundle: bundle, start: model.New, stdin: os.Stdin, stdout: bufio.NewWriterSize(os.Stdout, 64<<10), stderr: os.Stderr}
	return s.run(args)
}

func (s *session) run(args []string) int {
	name := filepath.Base(args[0])
	parser := kong.Must(&s.flags,
		kong.Name(name),
		kong.Description(fmt.Sprintf("The neural network %q, compiled by kiln.", s.Network.Name)),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}))
	if len(args) == 1 {
		args = append(args, "--help")
	}
	command, err := parser.Parse(arguments.JoinNegatives(args[1:]))
	if err != nil {
		s.warn(fmt.Sprintf("%s: %v; see %[1]s --help", name, err))
		return 2
	}
	if err := errors.Join(command.Run(s), s.stdout.Flush()); err != nil {
		s.warn(err)
		return 1
	}
	return 0
}

func (s *session) printf(format string, values ...any) {
	_, _ = fmt.Fprintf(s.stdout, format, values...)
}

func (s *session) warn(message any) { _, _ = fmt.Fprintln(s.stderr, message) }

// open starts the model on the weights that the flags choose.
func (s *session) open() (*model.Model, *weights.File, error) {
	if s.flags.Threads < 0 {
		return nil, nil, errors.New("--threads cannot be negative")
	}
	file, err := s.readWeights()
	if err != nil {
		return nil, nil, err
	}
	m, err := s.start(s.Network.WithThreshold(s.flags.Threshold), file, engine.Options{Threads: s.flags.Threads, ISA: s.flags.ISA})
	return m, file, err
}

func (s *session) readWeights() (*weights.File, error) {
	switch {
	case s.flags.Weights == "":
		return weights.Embedded(s.Weights)
	case s.Network.OtherSizes != nil: // those load when they are first used, by when the file may be another
		return weights.Read(s.flags.Weights)
	}
	return weights.Map(s.flags.Weights)
}

// hash identifies the network with the weights in use. That of the built-in ones is known, and selftest holds them to it.
func (s *session) hash(file *weights.File) string {
	if s.flags.Weights == "" && s.Answers.Hash != "" {
		return s.Answers.Hash
	}
	return model.Hash(s.Network, file)
}
