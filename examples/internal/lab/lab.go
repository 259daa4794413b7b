// Package lab runs the kiln command for an experiment, and writes the results
// into the experiment's page. An experiment runs in its own folder, and any
// failure ends it with a message.
package lab

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func init() { log.SetFlags(0) }

// Check ends the experiment if there is an error.
func Check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Must is Check for a call that also returns a value.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Out names a scratch file, and makes its folder.
func Out(format string, args ...any) string {
	path := filepath.Join("out", fmt.Sprintf(format, args...))
	Check(os.MkdirAll(filepath.Dir(path), 0o755))
	return path
}

// Write saves a file, and returns its path.
func Write(path string, content []byte) string {
	Check(os.WriteFile(path, content, 0o644))
	return path
}

// Variant copies a spec with changes: pairs of old and new text.
func Variant(spec, name string, changes ...string) string {
	text := string(Must(os.ReadFile(spec)))
	for i := 0; i < len(changes); i += 2 {
		if !strings.Contains(text, changes[i]) {
			log.Fatalf("%s does not contain %q", spec, changes[i])
		}
		text = strings.ReplaceAll(text, changes[i], changes[i+1])
	}
	return Write(Out("%s.yaml", name), []byte(text))
}

// Kiln runs the kiln on the PATH, and returns its standard output.
func Kiln(args ...any) []byte { return Exec("kiln", args...) }

// Exec runs a program, and returns its standard output.
func Exec(program string, args ...any) []byte { return output(Command(program, args...)) }

func output(command *exec.Cmd) []byte {
	var errors bytes.Buffer
	command.Stderr = &errors
	printed, err := command.Output()
	if err != nil {
		log.Fatalf("%s: %v\n%s", command, err, &errors)
	}
	return printed
}

// Command prepares a program, with each argument as it prints.
func Command(program string, args ...any) *exec.Cmd {
	command := exec.Command(program)
	for _, arg := range args {
		command.Args = append(command.Args, fmt.Sprint(arg))
	}
	if sharingCores.Load() {
		command.Env = append(os.Environ(), "GOMAXPROCS=1")
	}
	return command
}

// Lines decodes what a command prints with --json.
func Lines[T any](output []byte) []T {
	var records []T
	for line := range bytes.Lines(output) {
		var record T
		Check(json.Unmarshal(line, &record))
		records = append(records, record)
	}
	return records
}
