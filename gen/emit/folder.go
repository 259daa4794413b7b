package emit

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"kiln/gen/emit/toolchain"
	"kiln/runtime/system/atomicfile"
)

// Changes is what must be done to a folder for it to hold a package.
type Changes struct {
	dir           string
	files         toolchain.Files
	write, remove []string
}

// Compare finds the changes. It is an error if one would replace a file that kiln did not write.
func Compare(dir string, files toolchain.Files) (*Changes, error) {
	c := &Changes{dir: dir, files: files}
	var foreign []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		switch old, err := os.ReadFile(c.path(name)); {
		case errors.Is(err, fs.ErrNotExist):
			c.write = append(c.write, name)
		case err != nil:
			return nil, err
		case bytes.Equal(old, files[name]):
		case c.owns(name):
			c.write = append(c.write, name)
		default:
			foreign = append(foreign, name)
		}
	}
	if foreign != nil {
		return nil, fmt.Errorf("%s: kiln did not write %s, and will not overwrite it; choose another folder", dir, strings.Join(foreign, ", "))
	}
	return c, c.findStale()
}

// findStale looks only where kiln writes, since other packages may lie below the folder.
func (c *Changes) findStale() error {
	err := fs.WalkDir(os.DirFS(c.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && !slices.Contains([]string{".", "internal", kernelsDir}, name) && !strings.HasPrefix(name+"/", runtimeDir+"/"):
			return fs.SkipDir
		case isSource(name) && c.files[name] == nil && path.Dir(name) != "internal" && c.owns(name):
			c.remove = append(c.remove, name)
		}
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// owns reports whether kiln wrote a file. The weights carry no marker, but come with the API.
func (c *Changes) owns(name string) bool {
	if name == WeightsFile {
		name = apiFile
	}
	content, err := os.ReadFile(c.path(name))
	return err == nil && bytes.HasPrefix(content, []byte(marker))
}

func (c *Changes) path(name string) string { return filepath.Join(c.dir, filepath.FromSlash(name)) }

// Check returns an error that names the changes, if there are any.
func (c *Changes) Check() error {
	names := slices.Concat(c.write, c.remove)
	if len(names) == 0 {
		return nil
	}
	if shown := 5; len(names) > shown {
		names = append(names[:shown], fmt.Sprintf("and %d more", len(names)-shown))
	}
	return fmt.Errorf("%s is out of date: %s", c.dir, strings.Join(names, ", "))
}

// Apply makes the changes, and leaves files that are right untouched.
func (c *Changes) Apply() error {
	for _, name := range c.write {
		if err := os.MkdirAll(filepath.Dir(c.path(name)), 0o755); err != nil {
			return err
		}
		if err := atomicfile.Write(c.path(name), c.files[name]); err != nil {
			return err
		}
	}
	for _, name := range c.remove {
		if err := os.Remove(c.path(name)); err != nil {
			return err
		}
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			_ = os.Remove(c.path(dir)) // which succeeds only if it is empty
		}
	}
	return nil
}
