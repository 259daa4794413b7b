package serve

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"

	"kiln/runtime/data"
)

const (
	smallBody   = 256 << 10 // bytes that any request may hold without a slot
	mostOutputs = 4 << 20   // values in one response, which may be far larger than its request
)

// slots is a counting semaphore.
type slots chan struct{}

func (s slots) acquire(ctx context.Context) error {
	select {
	case s <- struct{}{}:
		return nil
	case <-ctx.Done():
		return statusError{http.StatusServiceUnavailable, errors.New("the server is too busy; try again")}
	}
}

func (s slots) release() { <-s }

// withBody reads a request's body and works on it, within the server's limits.
func (s *Server) withBody(w http.ResponseWriter, r *http.Request, work func(context.Context, []byte) error) error {
	if r.ContentLength > s.limits.BodyBytes {
		return s.bodyError(&http.MaxBytesError{})
	}
	source := http.MaxBytesReader(w, r.Body, s.limits.BodyBytes)
	var body bytes.Buffer
	body.Grow(int(min(max(r.ContentLength, 0), smallBody)) + bytes.MinRead)
	if _, err := body.ReadFrom(io.LimitReader(source, smallBody)); err != nil {
		return s.bodyError(err)
	}
	ctx, cancel := context.WithTimeout(r.Context(), s.limits.Time)
	defer cancel()
	if body.Len() == smallBody {
		if err := s.uploading.acquire(ctx); err != nil {
			return err
		}
		defer s.uploading.release()
		if _, err := body.ReadFrom(source); err != nil {
			return s.bodyError(err)
		}
	}
	if body.Len() == 0 {
		return errors.New("the body is empty")
	}
	if err := s.computing.acquire(ctx); err != nil {
		return err
	}
	defer s.computing.release()
	return work(ctx, body.Bytes())
}

func (s *Server) bodyError(err error) error {
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return fmt.Errorf("the body is %w: the limit is %d bytes", data.ErrTooLarge, s.limits.BodyBytes)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return statusError{http.StatusRequestTimeout, fmt.Errorf("the body did not arrive within %v", s.limits.Time)}
	}
	return fmt.Errorf("reading the body: %w", err)
}

// admit says whether a request may go on to its nth sample.
func (s *Server) admit(ctx context.Context, n int) error {
	if n > s.limits.Samples {
		return fmt.Errorf("the request is %w: the limit is %d samples", data.ErrTooLarge, s.limits.Samples)
	}
	if ctx.Err() != nil {
		return fmt.Errorf("the request is %w to answer within %v", data.ErrTooLarge, s.limits.Time)
	}
	return nil
}
