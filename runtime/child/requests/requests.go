// Package requests is the loop of a child process that answers its parent.
package requests

import (
	"encoding/gob"
	"errors"
	"io"
)

// Serve answers requests, in gob, until there are no more.
func Serve[Request, Response any](in io.Reader, out io.Writer, answer func(Request) Response) error {
	for requests, responses := gob.NewDecoder(in), gob.NewEncoder(out); ; {
		var request Request
		if err := requests.Decode(&request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := responses.Encode(answer(request)); err != nil {
			return err
		}
	}
}
