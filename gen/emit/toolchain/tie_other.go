//go:build !linux

package toolchain

import "os/exec"

// Tie would make a command's process end with kiln, which only Linux can.
func Tie(command *exec.Cmd) *exec.Cmd { return command }
