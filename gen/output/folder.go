package output

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"kiln/runtime/data"
	"kiln/runtime/system/atomicfile"
	"kiln/runtime/system/interrupt"
)

// Folder is where a command writes files that it names itself. Names are separated by slashes.
type Folder struct {
	Dir    string   // which need not exist yet
	Inputs []string // the command's
	// Marked reports whether a file that the ledger does not list bears kiln's mark. It may be nil.
	Marked func(name string) bool
}

// Path returns where the file of a name is.
func (f Folder) Path(name string) string { return filepath.Join(f.Dir, filepath.FromSlash(name)) }

// Check reports why the named files may not be replaced or removed.
func (f Folder) Check(names ...string) error {
	written, err := readLedger(f.Path(LedgerFile))
	if err != nil {
		return err
	}
	var edited, foreign []string
	for _, name := range names {
		content, err := os.ReadFile(f.Path(name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err = errors.Join(err, checkNotInput(f.Path(name), f.Inputs)); err != nil {
			return err
		}
		switch {
		case written.holds(name, content):
		case written[name] != nil:
			edited = append(edited, name)
		case f.Marked == nil || !f.Marked(name):
			foreign = append(foreign, name)
		}
	}
	var faults []string
	if foreign != nil {
		faults = append(faults, "kiln has no record of writing "+data.List(foreign))
	}
	if edited != nil {
		faults = append(faults, data.List(edited)+" changed after kiln wrote it")
	}
	if faults == nil {
		return nil
	}
	return fmt.Errorf("%s: %s; kiln replaces only its own unedited output: move that away, or choose another folder", f.Dir, strings.Join(faults, ", and "))
}

// Outdated returns the names of those files that the folder lacks, or holds with other content.
func (f Folder) Outdated(files map[string][]byte) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool {
		old, err := os.ReadFile(f.Path(name))
		return err == nil && bytes.Equal(old, files[name])
	})
}

// Update writes the files that are outdated, and removes the stale ones. If Check refuses any, it changes nothing.
func (f Folder) Update(files map[string][]byte, stale []string) error {
	outdated := f.Outdated(files)
	if err := f.Check(slices.Concat(outdated, stale)...); err != nil {
		return err
	}
	return interrupt.Postpone(func(context.Context) error { return f.update(files, outdated, stale) })
}

// update keeps the ledger true at every moment, so that a run that is cut short does not block the next.
func (f Folder) update(files map[string][]byte, outdated, stale []string) error {
	written, err := readLedger(f.Path(LedgerFile))
	if err != nil {
		return err
	}
	for _, name := range append(slices.Collect(maps.Keys(written)), LedgerFile) {
		atomicfile.RemoveLeftovers(f.Path(name))
	}
	for _, name := range outdated {
		if old, err := os.ReadFile(f.Path(name)); err == nil {
			written.add(name, old)
		}
		written.add(name, files[name])
	}
	if err := f.save(written); err != nil {
		return err
	}
	for _, name := range outdated {
		if err := f.write(name, files[name]); err != nil {
			return err
		}
	}
	for _, name := range stale {
		if err := f.remove(name); err != nil {
			return err
		}
	}
	maps.DeleteFunc(written, func(name string, _ []string) bool {
		_, err := os.Lstat(f.Path(name))
		return err != nil || files[name] != nil
	})
	for name, content := range files {
		written.add(name, content)
	}
	return f.save(written)
}

func (f Folder) save(written ledger) error {
	files := map[string][]byte{LedgerFile: written.text()}
	if len(f.Outdated(files)) == 0 {
		return nil
	}
	return f.write(LedgerFile, files[LedgerFile])
}

func (f Folder) write(name string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(f.Path(name)), 0o777); err != nil {
		return err
	}
	atomicfile.RemoveLeftovers(f.Path(name))
	return atomicfile.Write(f.Path(name), content)
}

func (f Folder) remove(name string) error {
	if err := os.Remove(f.Path(name)); err != nil {
		return err
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		_ = os.Remove(f.Path(dir)) // which succeeds only if it is empty
	}
	return nil
}
