package spool

import (
	"bytes"
	"errors"
	"os"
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
