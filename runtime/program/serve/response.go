package serve

import (
	"encoding/json"
	"errors"
	"net/http"

	"kiln/runtime/data"
)

// statusError is a refusal whose status is not 400.
type statusError struct {
	status int
	error
}

// refuse answers with an error as the Open Inference Protocol words one, and
// returns the status.
func refuse(w http.ResponseWriter, err error) int {
	status := http.StatusBadRequest
	if known, ok := errors.AsType[statusError](err); ok {
		status = known.status
	} else if errors.Is(err, data.ErrTooLarge) {
		status = http.StatusRequestEntityTooLarge
	}
	body, _ := json.Marshal(map[string]string{"error": err.Error()}) // strings always encode
	send(w, status, jsonType, append(body, '\n'))
	return status
}

const (
	jsonType      = "application/json"
	jsonLinesType = "application/x-ndjson"
)

func sendJSON(w http.ResponseWriter, value any) error {
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	send(w, http.StatusOK, jsonType, append(body, '\n'))
	return nil
}

func send(w http.ResponseWriter, status int, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = w.Write(body) // it fails only if the client has left
}
