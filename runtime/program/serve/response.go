package serve

import (
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"time"

	"kiln/runtime/data"
)

const (
	jsonType      = "application/json"
	jsonLinesType = "application/x-ndjson"
	binaryType    = "application/octet-stream"
)

// reply is a response that is ready to send.
type reply struct {
	status      int
	contentType string
	pieces      [][]byte
}

func success(contentType string, pieces ...[]byte) *reply {
	return &reply{http.StatusOK, contentType, pieces}
}

// statusError is a refusal whose status is not 400.
type statusError struct {
	status int
	error
}

func statusOf(err error) int {
	if known, ok := errors.AsType[statusError](err); ok {
		return known.status
	}
	if errors.Is(err, data.ErrTooLarge) {
		return http.StatusRequestEntityTooLarge
	}
	return http.StatusBadRequest
}

// refusal words an error as the Open Inference Protocol does.
func refusal(err error) *reply {
	body, _ := json.Marshal(map[string]string{"error": err.Error()}) // strings always encode
	return &reply{statusOf(err), jsonType, [][]byte{append(body, '\n')}}
}

// send writes a reply, which is all that the request still holds.
func (x *exchange) send(r *reply) {
	length := lengthOf(r.pieces)
	x.account.give(max(x.account.held-int64(length), 0))
	header := x.writer.Header()
	header.Set("Content-Type", r.contentType)
	header.Set("Content-Length", strconv.Itoa(length))
	header.Set("X-Content-Type-Options", "nosniff")
	if x.server.stopping.Load() {
		header.Set("Connection", "close")
	}
	x.account.awaitClient(func() {
		controller := http.NewResponseController(x.writer)
		_ = controller.SetWriteDeadline(time.Now())
		_ = controller.SetReadDeadline(time.Now()) // net/http first skips what is left of the body
	})
	x.writer.WriteHeader(r.status)
	for _, piece := range r.pieces {
		if _, err := x.writer.Write(piece); err != nil {
			return // the client has left
		}
		x.account.moved(len(piece))
	}
}

func lengthOf(pieces [][]byte) (length int) {
	for _, piece := range pieces {
		length += len(piece)
	}
	return length
}

const smallestPiece, largestPiece = 256, 64 << 10

// buffer collects part of a reply within the budget. It grows by pieces, and so never copies.
type buffer struct {
	exchange *exchange
	pieces   [][]byte
	length   int
}

func (b *buffer) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		if n := len(b.pieces); n == 0 || len(b.pieces[n-1]) == cap(b.pieces[n-1]) {
			size := min(max(b.length, len(rest), smallestPiece), largestPiece)
			if err := b.exchange.take(int64(size)); err != nil {
				return len(p) - len(rest), err
			}
			b.pieces = append(b.pieces, make([]byte, 0, size))
		}
		last := &b.pieces[len(b.pieces)-1]
		n := min(len(rest), cap(*last)-len(*last))
		*last, rest, b.length = append(*last, rest[:n]...), rest[n:], b.length+n
	}
	return len(p), nil
}
