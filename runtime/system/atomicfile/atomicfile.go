// Package atomicfile writes files so that a reader, or a crash, finds either
// the old content or the new.
package atomicfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/moby/sys/atomicwriter"
)

// Write replaces the file at path, keeping its permissions if it exists.
func Write(path string, data []byte) error { return write(path, data, modeOf(path)) }

// Stream is Write for content that is too large to hold twice. It must write
// something, and may fail only when a write does: that is what keeps the old file.
func Stream(path string, content io.WriterTo) error {
	return Draft(path, content)()
}

// Draft is the first half of Stream: it writes content beside the file. The
// function returned flushes it and replaces the file, or reports why it could not.
// A draft that is never used is a leftover.
func Draft(path string, content io.WriterTo) (replace func() error) {
	file, err := atomicwriter.New(resolve(path), modeOf(path))
	if err != nil {
		return func() error { return explain(path, err) }
	}
	_, err = content.WriteTo(file)
	return func() error { return explain(path, cmp.Or(err, file.Close())) }
}

func modeOf(path string) fs.FileMode {
	if old, err := os.Stat(path); err == nil {
		return old.Mode().Perm()
	}
	return 0o644
}

// WriteExecutable is Write for a program.
func WriteExecutable(path string, data []byte) error { return write(path, data, 0o755) }

// Check reports why Write would fail, so that long work is not done in vain.
func Check(path string) error {
	file, err := atomicwriter.New(resolve(path), 0o644)
	if err == nil {
		err = file.Close() // with nothing written, this leaves the destination alone
	}
	return explain(path, err)
}

// RemoveLeftovers removes the temporary files of writes to path that were killed.
func RemoveLeftovers(path string) {
	dir, name := filepath.Split(resolve(path))
	entries, _ := os.ReadDir(filepath.Clean(dir))
	for _, entry := range entries {
		if suffix, ok := strings.CutPrefix(entry.Name(), ".tmp-"+name); ok && suffix != "" && strings.Trim(suffix, "0123456789") == "" {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // failing to costs only space
		}
	}
}

func write(path string, data []byte, mode fs.FileMode) error {
	return explain(path, atomicwriter.WriteFile(resolve(path), data, mode))
}

// resolve follows symbolic links, which a rename would replace.
func resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// explain names the destination in place of the temporary file.
func explain(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
