//go:build unix

package toolchain

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"syscall"
)

// runFamily runs a command. Cancelling the context kills it, and the processes that it started.
func runFamily(ctx context.Context, command *exec.Cmd) error {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return run(ctx, command, func(leader *os.Process) error { return syscall.Kill(-leader.Pid, syscall.SIGKILL) })
}

// isPrivate reports whether a folder is this user's, and closed to others.
func isPrivate(folder fs.FileInfo) bool {
	return folder.IsDir() && folder.Mode().Perm()&0o077 == 0 && int(folder.Sys().(*syscall.Stat_t).Uid) == os.Getuid()
}
