// Package atomicfile writes files so that a reader, or a crash, finds either
// the old content or the new. A new file's mode follows the umask, and a
// replaced file keeps its own.
package atomicfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// The modes of new files, before the umask.
const (
	plainMode   fs.FileMode = 0o666
	programMode fs.FileMode = 0o777
)

// Write replaces the file at path.
func Write(path string, data []byte) error { return Stream(path, bytes.NewReader(data)) }

// Stream is Write for content that is too large to hold twice.
func Stream(path string, content io.WriterTo) error { return replace(path, content, plainMode) }

// WriteExecutable is Write for a program.
func WriteExecutable(path string, data []byte) error {
	return replace(path, bytes.NewReader(data), programMode)
}

func replace(path string, content io.WriterTo, mode fs.FileMode) error {
	draft, err := newDraft(path, content, mode)
	if err != nil {
		return err
	}
	return draft.Commit()
}

// Check reports why Write would fail, so that long work is not done in vain.
func Check(path string) error { return CheckRoom(path, new(bytes.Reader)) }

// CheckRoom is Check that also tries whether the disk has room for the content.
func CheckRoom(path string, content io.WriterTo) error {
	draft, err := NewDraft(path, content)
	if err == nil {
		draft.Discard()
	}
	return err
}

// Draft is content that is written beside a file, and has not yet replaced it.
type Draft struct {
	path, target string // as given, and with links followed
	file         *os.File
}

// NewDraft is the first half of Stream. The caller commits the draft or discards it.
func NewDraft(path string, content io.WriterTo) (*Draft, error) {
	return newDraft(path, content, plainMode)
}

func newDraft(path string, content io.WriterTo, mode fs.FileMode) (*Draft, error) {
	d := &Draft{path: path, target: resolve(path)}
	if err := d.create(mode); err != nil {
		return nil, explain(path, err)
	}
	if _, err := content.WriteTo(d.file); err != nil {
		d.Discard()
		return nil, explain(path, err)
	}
	return d, nil
}

func (d *Draft) create(mode fs.FileMode) error {
	old, err := os.Lstat(d.target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case old.IsDir():
		return errors.New("it is a folder")
	case !old.Mode().IsRegular():
		return errors.New("it is not a regular file")
	default:
		mode = keptMode(old.Mode().Perm(), mode)
	}
	dir, name := filepath.Split(d.target)
	if name == "" {
		return errors.New("it is not a file's name")
	}
	// os.CreateTemp would not let the umask decide the mode.
	d.file, err = os.OpenFile(fmt.Sprintf("%s%s~%d", dir, draftPrefix(name), rand.Uint64()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err == nil && old != nil {
		_ = d.file.Chmod(mode) // undoes the umask, where the file system has modes at all
	}
	return err
}

// keptMode is the old one, but those who could read a plain file can run the program that replaces it.
func keptMode(old, wanted fs.FileMode) fs.FileMode {
	if wanted == programMode && old&0o111 == 0 {
		return old | (old&0o444)>>2
	}
	return old
}

// Commit flushes the draft, and puts it in the file's place.
func (d *Draft) Commit() error {
	err := d.file.Sync()
	if err == nil {
		err = d.file.Close()
	}
	if err == nil {
		err = os.Rename(d.file.Name(), d.target)
	}
	if err != nil {
		d.Discard()
	}
	return explain(d.path, err)
}

// Discard leaves the file as it was. Failing costs only space.
func (d *Draft) Discard() {
	_ = d.file.Close()
	_ = os.Remove(d.file.Name())
}

func draftPrefix(name string) string { return ".tmp-" + name }

// RemoveLeftovers removes the drafts of writes to path that were killed.
func RemoveLeftovers(path string) {
	dir, name := filepath.Split(resolve(path))
	entries, _ := os.ReadDir(filepath.Clean(dir))
	for _, entry := range entries {
		if suffix, ok := strings.CutPrefix(entry.Name(), draftPrefix(name)); ok && draftSuffix.MatchString(suffix) {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // failing to costs only space
		}
	}
}

var draftSuffix = regexp.MustCompile(`^~?[0-9]+$`)

// resolve follows symbolic links, which a rename would replace.
func resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// explain names the destination in place of the draft.
func explain(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
