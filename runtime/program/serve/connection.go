package serve

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"
)

const (
	connectionBytes = 32 << 10 // net/http's goroutines and buffers, and the usual headers
	usualHeaders    = 4 << 10
	headerCost      = 24 // the memory for each further byte, if it is all in short fields
)

// connectionKey finds a request's connection in its context.
type connectionKey struct{}

// connection is a client's socket. It answers to the budget for the time
// between requests, when net/http is reading their headers.
type connection struct {
	*net.TCPConn
	server  *Server
	account *account

	handled     atomic.Bool // the current request has reached the server's routes
	headerBytes int
	silentSince atomic.Pointer[time.Time] // nil from a request's first byte until it is answered
}

// connect waits for memory for a connection, and the system holds any others meanwhile.
func (s *Server) connect(socket *net.TCPConn) (net.Conn, error) {
	c := &connection{TCPConn: socket, server: s, account: s.budget.open(&account{connection: true})}
	if err := c.account.take(context.Background(), connectionBytes, nil); err != nil {
		c.account.close()
		return nil, errors.Join(err, socket.Close())
	}
	c.rest()
	c.endRequest()
	return c, nil
}

func (c *connection) beginRequest() {
	c.handled.Store(true)
	c.silentSince.Store(nil)
	c.account.endTransfer()
}

func (c *connection) endRequest() { c.account.awaitClient(func() { _ = c.Close() }) }

// rest prepares for the next request, when the last one's answer has been sent.
func (c *connection) rest() {
	if extra := c.account.held - connectionBytes; extra > 0 {
		c.account.give(extra)
	}
	c.headerBytes = 0
	c.handled.Store(false)
	c.silentSince.Store(new(time.Now()))
}

func (c *connection) silence() time.Duration {
	if since := c.silentSince.Load(); since != nil {
		return time.Since(*since)
	}
	return 0
}

func (c *connection) Read(p []byte) (int, error) {
	n, err := c.TCPConn.Read(p)
	if n == 0 || c.handled.Load() {
		return n, err
	}
	c.silentSince.Store(nil)
	c.headerBytes += n
	if extra := min(n, c.headerBytes-usualHeaders); extra > 0 {
		ctx, cancel := context.WithTimeout(context.Background(), c.server.limits.Time)
		defer cancel()
		if err := c.account.take(ctx, headerCost*int64(extra), nil); err != nil {
			return 0, errors.Join(err, c.Close())
		}
	}
	return n, err
}

// Write puts into JSON the refusals that net/http makes itself, of requests
// that it cannot parse. It has no hook for them, and writes each in one piece.
func (c *connection) Write(p []byte) (int, error) {
	if c.handled.Load() {
		return c.TCPConn.Write(p)
	}
	response, err := http.ReadResponse(bufio.NewReader(bytes.NewReader(p)), nil)
	if err != nil || response.StatusCode < http.StatusBadRequest {
		return c.TCPConn.Write(p)
	}
	_, cause, _ := strings.Cut(response.Status, " ")
	body := refusal(errors.New("the request is not HTTP that the server can take: " + cause)).pieces[0]
	response.Header = http.Header{"Content-Type": {jsonType}}
	response.Body, response.ContentLength, response.Close = io.NopCloser(bytes.NewReader(body)), int64(len(body)), true
	var whole bytes.Buffer
	_ = response.Write(&whole) // a bytes.Buffer takes anything
	_, err = c.TCPConn.Write(whole.Bytes())
	return len(p), err
}
