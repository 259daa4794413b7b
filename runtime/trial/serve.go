package trial

import (
	"encoding/gob"
	"errors"
	"io"

	"kiln/runtime/engine"
)

// Request asks a child process for a job on one of its networks.
type Request struct {
	Network int
	Job     Job
}

// Response answers a Request.
type Response struct {
	Result *Result
	Error  string
}

// Programs holds one network's programs, by mode.
type Programs map[Mode][]*engine.Program

// Serve answers requests until there are no more.
func Serve(networks []Programs, in io.Reader, out io.Writer) error {
	for requests, responses := gob.NewDecoder(in), gob.NewEncoder(out); ; {
		var request Request
		if err := requests.Decode(&request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		result, err := Run(networks[request.Network][request.Job.Mode], request.Job)
		response := Response{Result: result}
		if err != nil {
			response.Error = err.Error()
		}
		if err := responses.Encode(response); err != nil {
			return err
		}
	}
}
