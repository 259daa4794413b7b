package serve

import (
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"kiln/runtime/data"
)

const (
	firstPiece    = 16 << 10 // of a body, which a client must send before it gets room for more
	growth        = 16       // of the room for a body of unknown length; few steps mean few waits
	inflaterBytes = 64 << 10
)

// receive returns the request's body, decompressed.
func (x *exchange) receive() ([]byte, error) {
	defer x.startClock()()
	x.account.awaitClient(func() { _ = http.NewResponseController(x.writer).SetReadDeadline(time.Now()) })
	body, err := x.readBody()
	evicted := x.account.endTransfer()
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch limits := &x.server.limits; {
	case errors.Is(err, errBusy):
		return nil, errBusy
	case evicted:
		return nil, errEvicted
	case tooLarge:
		return nil, fmt.Errorf("the body is %w: the limit is %d bytes", data.ErrTooLarge, limits.BodyBytes)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, statusError{http.StatusRequestTimeout, fmt.Errorf("the body did not arrive within %v", limits.Time)}
	case err != nil:
		return nil, fmt.Errorf("reading the body: %w", err)
	case len(body) == 0:
		return nil, errors.New("the body is empty")
	}
	return body, nil
}

func (x *exchange) readBody() ([]byte, error) {
	limit, length := x.server.limits.BodyBytes, x.request.ContentLength
	if length > limit {
		return nil, &http.MaxBytesError{}
	}
	sent := http.MaxBytesReader(x.writer, x.request.Body, limit)
	coding := strings.ToLower(strings.Join(x.request.Header.Values("Content-Encoding"), ", "))
	if coding == "" || coding == "identity" {
		return x.readAll(sent, length)
	}
	if err := x.take(inflaterBytes); err != nil {
		return nil, err
	}
	content, err := inflate(sent, coding)
	if err != nil {
		return nil, err
	}
	return x.readAll(http.MaxBytesReader(x.writer, content, limit), -1)
}

func inflate(r io.Reader, coding string) (io.ReadCloser, error) {
	switch coding {
	case "gzip", "x-gzip":
		return gzip.NewReader(r)
	case "deflate":
		return zlib.NewReader(r)
	}
	return nil, statusError{http.StatusUnsupportedMediaType, fmt.Errorf("its Content-Encoding is %.80q; send gzip, deflate or none", coding)}
}

// readAll reads a body whose length is negative if it is unknown. Each room has
// a byte to spare, so that the end is found without making a larger one.
func (x *exchange) readAll(r io.Reader, length int64) ([]byte, error) {
	var body []byte
	for {
		if len(body) == cap(body) {
			room := max(firstPiece, growth*int64(len(body)))
			if length >= int64(len(body)) && (len(body) > 0 || length < room) {
				room = length
			}
			room = min(room, x.server.limits.BodyBytes) + 1
			if err := x.take(room); err != nil {
				return nil, err
			}
			body = append(make([]byte, 0, room), body...)
			x.account.give(int64(len(body)))
		}
		n, err := r.Read(body[len(body):min(cap(body), len(body)+largestPiece)])
		body = body[:len(body)+n]
		if errors.Is(err, io.EOF) {
			return body, nil
		} else if err != nil {
			return nil, err
		}
		x.account.moved(n)
	}
}
