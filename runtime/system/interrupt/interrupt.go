// Package interrupt lets a program stop in good order when it is asked to.
package interrupt

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"
)

// echo is how long further signals count as the first: timeout(1) sends one to
// its child, and another to the child's group.
const echo = time.Second

// Signals returns those that ask a program to stop. Under nohup, a hang-up does not.
func Signals() []os.Signal {
	const hangUp = syscall.Signal(1) // which not every system names
	if signal.Ignored(hangUp) {
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, hangUp}
}

// Context is cancelled by one of the Signals. A later one ends the process at once.
func Context() context.Context {
	ctx, _ := watch()
	return ctx
}

// During gives work a Context. Once work returns, signals end the process again.
func During(work func(context.Context) error) error {
	ctx, restore := watch()
	err := work(ctx)
	if ctx.Err() == nil { // otherwise the echo may be yet to come
		restore()
	}
	return err
}

func watch() (ctx context.Context, restore func()) {
	ctx, restore = signal.NotifyContext(context.Background(), Signals()...)
	context.AfterFunc(ctx, func() { time.AfterFunc(echo, restore) })
	return ctx, restore
}

// Postpone lets work finish, or tidy up, before a signal ends the process. The signal cancels work's context.
func Postpone(work func(context.Context) error) error {
	signals, received := slices.DeleteFunc(Signals(), signal.Ignored), make(chan os.Signal, 1)
	signal.Notify(received, signals...)
	ctx, cancel := signal.NotifyContext(context.Background(), signals...)
	err := work(ctx)
	cancel()
	signal.Stop(received)
	if len(received) > 0 {
		die((<-received).(syscall.Signal))
	}
	return err
}

// die ends the process by the signal itself, since only that makes a shell leave its loop.
func die(cause syscall.Signal) {
	signal.Reset(cause)
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(cause) == nil {
		time.Sleep(time.Second) // it arrives on another thread
	}
	os.Exit(128 + int(cause))
}
