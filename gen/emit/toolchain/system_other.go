//go:build !unix

package toolchain

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
)

// runFamily runs a command. Cancelling the context kills it; Windows sends Ctrl-C to its children itself.
func runFamily(ctx context.Context, command *exec.Cmd) error {
	return run(ctx, command, (*os.Process).Kill)
}

// isPrivate is for a folder within the temporary one, of which each user has their own here.
func isPrivate(folder fs.FileInfo) bool { return folder.IsDir() }
