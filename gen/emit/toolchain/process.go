package toolchain

import (
	"context"
	"os"
	"os/exec"

	"kiln/runtime/system/interrupt"
)

// Run runs a command to its end. A signal that ends kiln ends the command first.
func Run(command *exec.Cmd) error {
	return interrupt.Postpone(func(ctx context.Context) error { return run(ctx, command, (*os.Process).Kill) })
}

func run(ctx context.Context, command *exec.Cmd, kill func(*os.Process) error) error {
	if err := Tie(command).Start(); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = kill(command.Process) })() // it may have just ended
	return command.Wait()
}
