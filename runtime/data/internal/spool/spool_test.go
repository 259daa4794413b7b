package spool

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"kiln/runtime/data"
)

func TestLargeDataLeavesTheHeap(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	defer func(old int) { heapLimit = old }(heapLimit)
	heapLimit = 100
	for _, size := range []int{0, 100, 101, 10000} {
		content := bytes.Repeat([]byte("abcdefg"), size)[:size]
		s, err := Copy(iotest.OneByteReader(bytes.NewReader(content)), 10000)
		if err != nil || !bytes.Equal(s.Bytes, content) {
			t.Fatalf("%d bytes came back changed: %v", size, err)
		}
		if mapped := s.release != nil; mapped != (size > heapLimit) {
			t.Errorf("%d bytes: mapped is %v", size, mapped)
		}
		if err := errors.Join(s.Close(), s.Close()); err != nil {
			t.Error(err)
		}
	}
	if _, err := Copy(bytes.NewReader(make([]byte, 501)), 500); !errors.Is(err, data.ErrTooLarge) {
		t.Errorf("got %v past the limit", err)
	}
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

// shrinking is a file that is cut short after each read.
type shrinking struct{ *os.File }

func (s shrinking) Read(p []byte) (int, error) {
	defer func() { _ = os.Truncate(s.Name(), 1) }()
	return s.File.Read(p)
}

func TestACopyOutlivesChangesToItsFile(t *testing.T) {
	t.Run("on the heap", checkCopyOutlivesChanges)
	defer func(old int) { heapLimit = old }(heapLimit)
	heapLimit = 100
	t.Run("in a temporary file", checkCopyOutlivesChanges)
}

func checkCopyOutlivesChanges(t *testing.T) {
	path, content := filepath.Join(t.TempDir(), "x"), bytes.Repeat([]byte("abc"), 1<<15)
	opened := func() *os.File {
		written := os.WriteFile(path, content, 0o600)
		file, err := os.Open(path)
		if err := errors.Join(written, err); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = file.Close() })
		return file
	}
	s, err := Copy(opened(), 1<<20)
	if err := errors.Join(err, os.WriteFile(path, make([]byte, len(content)), 0o600)); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(s.Bytes, content) {
		t.Error("the copy changed with the file")
	}
	if _, err := Copy(shrinking{opened()}, 1<<20); err == nil || !strings.Contains(err.Error(), "changed while") {
		t.Errorf("got %v for a file that shrank", err)
	}
}
