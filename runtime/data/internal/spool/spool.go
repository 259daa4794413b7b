// Package spool holds data that may be larger than memory. Small data is on
// the heap; the rest is a mapped file, which the system pages in and out.
package spool

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"kiln/runtime/data"
)

// heapLimit is the size at which a Writer moves to a temporary file.
var heapLimit = 32 << 20

// Spool is read-only bytes, valid until Close.
type Spool struct {
	Bytes   []byte
	release func() error
}

// Open copies a file. Mapping it would let a later write change the bytes, and a truncation crash the process.
func Open(path string) (*Spool, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	copied, err := Copy(file, data.DefaultBytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return copied, nil
}

// Copy reads r to its end, which must come within limit bytes. What then happens to a file does not affect the copy.
func Copy(r io.Reader, limit int64) (*Spool, error) {
	var w Writer
	defer w.Discard()
	before, to := regularFile(r), io.Writer(&w)
	if before != nil && before.Size() <= int64(heapLimit) {
		w.heap = make([]byte, 0, before.Size())
	} else if before != nil {
		if err := w.moveToFile(); err != nil {
			return nil, err
		}
		to = w.file // so that the system can copy it, or share its blocks
	}
	size, err := io.Copy(to, io.LimitReader(r, limit+1))
	if failed, ok := errors.AsType[*fs.PathError](err); ok && w.file != nil && failed.Path == w.file.Name() {
		return nil, noRoom(err)
	} else if err != nil {
		return nil, err
	}
	if size > limit {
		return nil, fmt.Errorf("%w: the limit is %d bytes", data.ErrTooLarge, limit)
	}
	if after := regularFile(r); before != nil && (after == nil || after.Size() != before.Size() || !after.ModTime().Equal(before.ModTime())) {
		return nil, errors.New("the file changed while it was being read")
	}
	return w.Finish()
}

// regularFile returns nil for a stream or an empty file.
func regularFile(r io.Reader) fs.FileInfo {
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
			return info
		}
	}
	return nil
}

// Close releases the bytes. A nil Spool has none.
func (s *Spool) Close() error {
	if s == nil || s.release == nil {
		return nil
	}
	release := s.release
	s.Bytes, s.release = nil, nil
	return release()
}

// Writer collects a Spool. Its zero value is ready for use.
type Writer struct {
	heap     []byte
	file     *os.File
	buffered *bufio.Writer
}

// Write appends p.
func (w *Writer) Write(p []byte) (int, error) {
	if w.file == nil && len(w.heap)+len(p) <= heapLimit {
		if len(w.heap)+len(p) > cap(w.heap) { // append alone would copy the whole four times over
			w.heap = slices.Grow(w.heap, max(len(p), min(len(w.heap), heapLimit-len(w.heap))))
		}
		w.heap = append(w.heap, p...)
		return len(p), nil
	}
	if w.file == nil {
		if err := w.moveToFile(); err != nil {
			return 0, err
		}
	}
	return w.buffered.Write(p)
}

func (w *Writer) moveToFile() error {
	file, err := os.CreateTemp("", "kiln-data-*")
	if err != nil {
		return noRoom(err)
	}
	// Where an open file can be removed, even a killed process leaves nothing.
	_ = os.Remove(file.Name())
	w.file, w.buffered = file, bufio.NewWriterSize(file, 1<<20)
	_, _ = w.buffered.Write(w.heap) // a bufio.Writer repeats its error
	w.heap = nil
	return nil
}

func noRoom(err error) error {
	return fmt.Errorf("making room for the data (TMPDIR says where): %w", err)
}

// Finish returns what was written.
func (w *Writer) Finish() (*Spool, error) {
	if w.file == nil {
		return &Spool{Bytes: w.heap}, nil
	}
	if err := w.buffered.Flush(); err != nil {
		return nil, err
	}
	s, err := mapFile(w.file)
	if err != nil {
		return nil, err
	}
	file, mapped := w.file, *s
	w.file = nil
	s.release = func() error {
		defer remove(file)
		return mapped.Close()
	}
	return s, nil
}

// Discard drops what was written, unless Finish has handed it on.
func (w *Writer) Discard() {
	if w.file != nil {
		remove(w.file)
		w.file = nil
	}
}

func remove(file *os.File) {
	_ = file.Close()
	_ = os.Remove(file.Name())
}
