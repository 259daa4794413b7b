package trial

import (
	"io"

	"kiln/runtime/child/requests"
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
	return requests.Serve(in, out, func(request Request) Response {
		result, err := Run(networks[request.Network][request.Job.Mode], request.Job)
		if err != nil {
			return Response{Error: err.Error()}
		}
		return Response{Result: result}
	})
}
