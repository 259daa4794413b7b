// Package output holds the one rule for what a command may replace.
//
// No output replaces an input of the same command, or another of its outputs.
// A file that the user named may replace one of its own Kind, but a spec only if it is as kiln sealed it.
// A file that kiln
// names, in a Folder, may replace only what kiln wrote there and nobody changed.
package output

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"kiln/runtime/system/atomicfile"
	"kiln/runtime/system/interrupt"
)

// File is an output that the user named.
type File struct {
	Path string
	Kind Kind
}

// At returns an output of the kind.
func (k Kind) At(path string) File { return File{path, k} }

// Check applies the rule, and tries whether the files can be written. Commands call it before their work.
func Check(inputs []string, files ...File) error {
	for i, file := range files {
		for _, earlier := range files[:i] {
			if Same(file.Path, earlier.Path) {
				return fmt.Errorf("%s: %s and %s need a file each", file.Path, file.Kind, earlier.Kind)
			}
		}
		if err := checkNotInput(file.Path, inputs); err != nil {
			return err
		}
		if err := atomicfile.Check(file.Path); err != nil {
			return err
		}
		if err := file.checkKind(); err != nil {
			return err
		}
		atomicfile.RemoveLeftovers(file.Path)
	}
	return nil
}

// Write replaces a file that has passed Check. A signal waits for it, so that no draft is left.
func Write(path string, content []byte) error {
	return interrupt.Postpone(func(context.Context) error { return atomicfile.Write(path, content) })
}

func checkNotInput(path string, inputs []string) error {
	for _, input := range inputs {
		if sameExisting(path, input) {
			return fmt.Errorf("%s: the output would overwrite an input, %s; give it another name", path, input)
		}
	}
	return nil
}

// Same reports whether two paths, however they are spelled, lead to one file, which need not exist yet.
func Same(a, b string) bool {
	// Unlike filepath.Dir, Split leaves "link/.." for the system to follow.
	folderA, nameA := filepath.Split(a)
	folderB, nameB := filepath.Split(b)
	return sameExisting(a, b) || nameA == nameB && sameExisting(folderA+".", folderB+".")
}

func sameExisting(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
