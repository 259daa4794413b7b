package serve

import (
	"context"
	"fmt"
	"net/http"

	"kiln/runtime/data"
)

// exchange is one request, with the memory and the core that it holds.
type exchange struct {
	server  *Server
	writer  http.ResponseWriter
	request *http.Request
	account *account
	ctx     context.Context // ends with the time for the present stage

	computing bool // has a slot
	delayed   bool // has waited for memory or a slot
}

// withBody receives the request's body and works on it, within the server's limits.
func (x *exchange) withBody(work func(body []byte) (*reply, error)) (*reply, error) {
	body, err := x.receive()
	if err != nil {
		return nil, err
	}
	defer x.startClock()()
	defer x.leaveSlot()
	if err := x.takeSlot(); err != nil {
		return nil, err
	}
	return work(body)
}

// startClock gives the request the time for one stage.
func (x *exchange) startClock() (stop func()) {
	x.ctx, stop = context.WithTimeout(x.request.Context(), x.server.limits.Time)
	return stop
}

func (x *exchange) takeSlot() error {
	select {
	case x.server.slots <- struct{}{}:
	default:
		x.delayed = true
		select {
		case x.server.slots <- struct{}{}:
		case <-x.ctx.Done():
			return errBusy
		}
	}
	x.computing = true
	return nil
}

func (x *exchange) leaveSlot() {
	if x.computing {
		x.computing = false
		<-x.server.slots
	}
}

// take obtains memory that the request is about to allocate. Others may compute while it waits.
func (x *exchange) take(bytes int64) error {
	if bytes == 0 {
		return nil
	}
	wasComputing := x.computing
	err := x.account.take(x.ctx, bytes, func() {
		x.delayed = true
		x.leaveSlot()
	})
	if err != nil || x.computing == wasComputing {
		return err
	}
	return x.takeSlot()
}

// admit says whether a request may go on to its nth sample, and takes the memory for that.
func (x *exchange) admit(n int, bytes int64) error {
	switch limits := &x.server.limits; {
	case n > limits.Samples:
		return fmt.Errorf("the request is %w: the limit is %d samples", data.ErrTooLarge, limits.Samples)
	case x.ctx.Err() == nil:
		return x.take(bytes)
	case x.delayed:
		return errBusy
	default:
		return fmt.Errorf("the request is %w to answer within %v", data.ErrTooLarge, limits.Time)
	}
}
