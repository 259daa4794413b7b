package toolchain

import (
	"os/exec"
	"syscall"
)

// Tie makes a command's process end with kiln, even if kiln is killed.
func Tie(command *exec.Cmd) *exec.Cmd {
	if command.SysProcAttr == nil {
		command.SysProcAttr = &syscall.SysProcAttr{}
	}
	command.SysProcAttr.Pdeathsig = syscall.SIGKILL
	return command
}
