package serve

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// The times of a stop.
const (
	quietTime  = 2 * time.Millisecond // without a new connection, which shows that the system has none waiting
	acceptTime = time.Second          // the most that is spent on reaching that
	silentTime = time.Second          // for a request that may be on its way over an open connection
)

// Serve answers on the socket until ctx ends, and then until every request on
// a connection that was made before then has its answer.
//
// It does without http.Server.Shutdown, which drops the requests whose headers
// it has not yet read, and the connections that it has not yet accepted.
func (s *Server) Serve(ctx context.Context, socket *net.TCPListener) error {
	l := &listener{TCPListener: socket, server: s, open: map[*connection]struct{}{}}
	server := &http.Server{
		Handler:        s,
		ReadTimeout:    s.limits.Time,
		WriteTimeout:   2*s.limits.Time + time.Second,
		IdleTimeout:    2 * time.Minute,
		MaxHeaderBytes: 64 << 10,
		ConnContext: func(ctx context.Context, c net.Conn) context.Context {
			return context.WithValue(ctx, connectionKey{}, c)
		},
		ConnState: l.track,
	}
	defer context.AfterFunc(ctx, l.stop)()
	if err := server.Serve(l); !errors.Is(err, errStopped) {
		return err
	}
	s.stopping.Store(true)
	if longest := silentTime + server.ReadTimeout + server.WriteTimeout; !l.drain(longest) {
		return errors.Join(fmt.Errorf("requests were still open after %v", longest), server.Close())
	}
	return nil
}

var errStopped = errors.New("the listener has stopped")

// listener keeps its connections within the budget, and ends them gently.
type listener struct {
	*net.TCPListener
	server  *Server
	stopped atomic.Pointer[time.Time]

	mutex sync.Mutex
	open  map[*connection]struct{}
}

func (l *listener) stop() {
	l.stopped.Store(new(time.Now()))
	_ = l.SetDeadline(time.Now().Add(quietTime)) // it fails only if the socket is closed already
}

func (l *listener) Accept() (net.Conn, error) {
	for {
		stopped := l.stopped.Load()
		if stopped != nil {
			if time.Since(*stopped) > acceptTime {
				return nil, errStopped
			}
			_ = l.SetDeadline(time.Now().Add(quietTime))
		}
		socket, err := l.AcceptTCP()
		switch {
		case err == nil:
			return l.server.connect(socket)
		case errors.Is(err, syscall.EMFILE): // descriptors have run out before memory
			l.server.budget.evictLaggards()
			time.Sleep(sweepInterval)
		case !errors.Is(err, os.ErrDeadlineExceeded):
			return nil, err
		case stopped != nil:
			return nil, errStopped
		}
	}
}

func (l *listener) track(socket net.Conn, state http.ConnState) {
	switch c := socket.(*connection); state {
	case http.StateIdle:
		c.rest()
	case http.StateNew:
		l.mutex.Lock()
		defer l.mutex.Unlock()
		l.open[c] = struct{}{}
	case http.StateClosed:
		c.account.close()
		l.mutex.Lock()
		defer l.mutex.Unlock()
		delete(l.open, c)
	}
}

// drain waits for the connections to end, and closes those that stay silent.
func (l *listener) drain(longest time.Duration) (ended bool) {
	for start := time.Now(); time.Since(start) < longest; time.Sleep(sweepInterval) {
		l.mutex.Lock()
		open := slices.Collect(maps.Keys(l.open))
		l.mutex.Unlock()
		if len(open) == 0 {
			return true
		}
		for _, c := range open {
			if min(c.silence(), time.Since(start)) > silentTime {
				_ = c.Close()
			}
		}
	}
	return false
}
