package serve

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"strconv"
)

// predict answers a file with a line of JSON for each sample in it.
func (s *Server) predict(w http.ResponseWriter, r *http.Request) error {
	top, err := topOf(r)
	if err != nil {
		return err
	}
	var lines bytes.Buffer
	samples := 0
	err = s.withBody(w, r, func(ctx context.Context, body []byte) error {
		files, err := filesIn(body, r.Header.Get("Content-Type"))
		if err != nil {
			return err
		}
		encoder := json.NewEncoder(&lines)
		return s.forward(ctx, s.samplesOf(files), func(output []float32) error {
			samples++
			prediction, err := s.model.Interpret(output)
			if err != nil {
				return fmt.Errorf("sample %d: %w", samples, err)
			}
			return encoder.Encode(prediction.Record(top))
		})
	})
	if err != nil {
		return err
	}
	contentType := jsonType
	if samples > 1 {
		contentType = jsonLinesType
	}
	send(w, http.StatusOK, contentType, lines.Bytes())
	return nil
}

func topOf(r *http.Request) (int, error) {
	text := r.URL.Query().Get("top")
	if text == "" {
		return 0, nil
	}
	top, err := strconv.Atoi(text)
	if err != nil || top < 1 {
		return 0, fmt.Errorf("top must be a whole number from 1, not %q", text)
	}
	return top, nil
}

// filesIn returns the files of an HTML form, or else the body as one file.
func filesIn(body []byte, contentType string) ([][]byte, error) {
	kind, parameters, _ := mime.ParseMediaType(contentType) // files are known by content, so any other type will do
	if kind != "multipart/form-data" {
		return [][]byte{body}, nil
	}
	var files [][]byte
	form := multipart.NewReader(bytes.NewReader(body), parameters["boundary"])
	for {
		part, err := form.NextPart()
		if errors.Is(err, io.EOF) {
			return files, nil
		} else if err != nil {
			return nil, fmt.Errorf("reading the form: %w", err)
		}
		if part.FileName() == "" {
			continue
		}
		file, err := io.ReadAll(part)
		if err != nil {
			return nil, fmt.Errorf("reading %q in the form: %w", part.FileName(), err)
		}
		files = append(files, file)
	}
}

// samples passes each sample of a request to visit.
type samples func(visit func(sample []float32) error) error

func (s *Server) samplesOf(files [][]byte) samples {
	return func(visit func([]float32) error) error {
		for i, file := range files {
			if err := s.decode(file, visit); err != nil {
				if len(files) > 1 {
					return fmt.Errorf("file %d: %w", i+1, err)
				}
				return err
			}
		}
		return nil
	}
}

// forward runs a request's samples through the network, within the limits.
func (s *Server) forward(ctx context.Context, each samples, emit func(output []float32) error) error {
	queue := s.model.NewQueue(emit)
	count := 0
	err := each(func(sample []float32) error {
		count++
		if err := s.admit(ctx, count); err != nil {
			return err
		}
		return queue.Add(sample)
	})
	if err != nil {
		return err
	}
	if count == 0 {
		return errors.New("the request holds no samples")
	}
	s.metrics.samples.Add(count)
	return queue.Flush()
}
