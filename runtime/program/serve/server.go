// Package serve offers a model over HTTP: POST /predict for files, the REST
// form of the Open Inference Protocol for tensors, and Prometheus metrics.
package serve

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"runtime"
	"time"

	"kiln/runtime/model"
)

// Decoder passes each sample in a file to visit, as the network takes it, and
// stops at visit's first error. It wraps data.ErrTooLarge if the file is past a limit.
type Decoder func(file []byte, visit func(sample []float32) error) error

// Limits bound what one request may cost.
type Limits struct {
	BodyBytes int64
	Samples   int
	Time      time.Duration // to send the request, and again to answer it
}

// Server is an http.Handler for one model.
type Server struct {
	model   *model.Model
	about   model.Description
	decode  Decoder
	limits  Limits
	routes  *http.ServeMux
	metrics *meters

	// Memory is bounded by how many requests compute at once, and by how many
	// hold a large body. The two are apart so that slow uploads delay no small request.
	computing, uploading slots
}

// New returns a server that answers with m, whose hash it publishes, and reads files with decode.
func New(m *model.Model, hash string, decode Decoder, limits Limits) *Server {
	limits.Samples = min(limits.Samples, max(mostOutputs/m.OutputSize(), 1))
	s := &Server{
		model:     m,
		about:     m.Describe(),
		decode:    decode,
		limits:    limits,
		routes:    http.NewServeMux(),
		metrics:   newMeters(hash, m.ISA()),
		computing: make(slots, 4*runtime.GOMAXPROCS(0)),
		uploading: make(slots, 8*runtime.GOMAXPROCS(0)),
	}
	s.route("predict", s.predict, "POST /predict")
	s.route("metrics", s.metrics.write, "GET /metrics")
	s.routeInferenceProtocol(hash)
	return s
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.routes.ServeHTTP(w, r) }

// Serve answers on the listener until ctx ends, then lets the requests that
// are under way finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler:        s,
		ReadTimeout:    s.limits.Time,
		WriteTimeout:   2*s.limits.Time + time.Second,
		IdleTimeout:    2 * time.Minute,
		MaxHeaderBytes: 64 << 10,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), server.WriteTimeout)
	defer cancel()
	if err := server.Shutdown(grace); err != nil {
		return errors.Join(fmt.Errorf("requests were still open after %v", server.WriteTimeout), server.Close())
	}
	return nil
}

// handler writes a successful response, or returns the reason for a refusal.
type handler func(http.ResponseWriter, *http.Request) error

// route registers a handler, and counts its requests under name.
func (s *Server) route(name string, handle handler, patterns ...string) {
	observe := s.metrics.endpoint(name)
	for _, pattern := range patterns {
		s.routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			start := time.Now()
			status := http.StatusOK
			if err := handle(w, r); err != nil {
				status = refuse(w, err)
			}
			observe(status, start)
		})
	}
}
