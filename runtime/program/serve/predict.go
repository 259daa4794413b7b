package serve

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"strconv"

	"kiln/runtime/model"
)

// predict answers a file with a line of JSON for each sample in it. One
// that fails has its error there, and makes the status 400.
func (s *Server) predict(x *exchange) (*reply, error) {
	top, err := topOf(x.request)
	if err != nil {
		return nil, err
	}
	return x.withBody(func(body []byte) (*reply, error) {
		files, err := x.filesIn(body)
		if err != nil {
			return nil, err
		}
		answer, lines, samples := success(jsonType), buffer{exchange: x}, 0
		encoder := json.NewEncoder(&lines)
		err = x.forward(x.samplesOf(files), func(r model.Reply) error {
			if samples++; samples > 1 {
				answer.contentType = jsonLinesType
			}
			if r.Err != nil {
				answer.status = http.StatusBadRequest
			}
			return encoder.Encode(r.Record(top))
		})
		answer.pieces = lines.pieces
		return answer, err
	})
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
func (x *exchange) filesIn(body []byte) ([][]byte, error) {
	kind, parameters, _ := mime.ParseMediaType(x.request.Header.Get("Content-Type")) // files are known by content, so any other type will do
	if kind != "multipart/form-data" {
		return [][]byte{body}, nil
	}
	if err := x.take(2 * int64(len(body))); err != nil { // the files, and the list of them
		return nil, err
	}
	var files [][]byte
	contents := bytes.NewBuffer(make([]byte, 0, len(body)+bytes.MinRead))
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
		start := contents.Len()
		if _, err := contents.ReadFrom(part); err != nil {
			return nil, fmt.Errorf("reading %.80q in the form: %w", part.FileName(), err)
		}
		files = append(files, contents.Bytes()[start:])
	}
}
