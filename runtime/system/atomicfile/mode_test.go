//go:build unix

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestModes(t *testing.T) {
	for name, c := range map[string]struct {
		write     func(string, []byte) error
		umask     int
		old, want fs.FileMode
	}{
		"private":                     {Write, 0o077, 0, 0o600},
		"shared with the group":       {Write, 0o002, 0, 0o664},
		"a private program":           {WriteExecutable, 0o077, 0, 0o700},
		"replaced":                    {Write, 0o077, 0o664, 0o664},
		"a replaced program":          {WriteExecutable, 0o022, 0o710, 0o710},
		"a program over a plain file": {WriteExecutable, 0o022, 0o640, 0o750},
	} {
		path := filepath.Join(t.TempDir(), "file")
		if c.old != 0 {
			if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Chmod(path, c.old)); err != nil {
				t.Fatal(err)
			}
		}
		before := syscall.Umask(c.umask)
		err := c.write(path, []byte("new"))
		syscall.Umask(before)
		if err != nil {
			t.Fatal(err)
		}
		if info, _ := os.Stat(path); info.Mode() != c.want {
			t.Errorf("%s: got %v, want %v", name, info.Mode(), c.want)
		}
	}
}
