package tables

import (
	"bytes"
	"fmt"
	"io"

	"kiln/runtime/data"
	"kiln/runtime/data/internal/spool"
)

// content is a table that can be read more than once.
type content struct {
	io.ReaderAt
	start, size int64
	held        *spool.Spool // nil unless it had to be copied
}

// contentOf leaves a file where it is, and copies a stream.
func contentOf(r io.Reader, limit int64) (*content, error) {
	if file, ok := r.(interface {
		io.ReaderAt
		io.Seeker
	}); ok {
		start, notSeekable := file.Seek(0, io.SeekCurrent)
		if end, err := file.Seek(0, io.SeekEnd); notSeekable == nil && err == nil && end > start {
			if end-start > limit {
				return nil, errPastLimit
			}
			return &content{ReaderAt: file, start: start, size: end - start}, nil
		}
	}
	held, err := spool.Copy(&limited{r, limit}, data.DefaultBytes)
	if err != nil {
		return nil, err
	}
	return &content{bytes.NewReader(held.Bytes), 0, int64(len(held.Bytes)), held}, nil
}

func (c *content) fromTop() io.Reader { return io.NewSectionReader(c, c.start, c.size) }

var errPastLimit = fmt.Errorf("%w: past the limit on its size", data.ErrTooLarge)

// limited fails, instead of ending early, when its reader has too much.
type limited struct {
	io.Reader
	left int64
}

func (l *limited) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	if l.left -= int64(n); l.left < 0 {
		return 0, errPastLimit
	}
	return n, err
}
