// Package interrupt lets a program stop in good order when it is asked to.
package interrupt

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// echo is how long further signals count as the first: timeout(1) sends one to
// its child, and another to the child's group.
const echo = time.Second

// Context is cancelled by SIGINT or SIGTERM. A later signal ends the process at once.
func Context() context.Context {
	ctx, restore := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() { time.AfterFunc(echo, restore) })
	return ctx
}
