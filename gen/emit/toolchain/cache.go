package toolchain

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

const (
	entryPrefix  = "kiln-" // nothing else in the cache's folder is touched
	cacheEntries = 64
	inUse        = 10 * time.Minute // entries this fresh may be another kiln's
)

// Command compiles files, whose root is a main package, for this machine, and
// returns a command that runs them. Programs are kept, keyed on their source.
func Command(files Files, args ...string) (*exec.Cmd, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return nil, errNoGo // even if the program is kept, so that success is not a matter of luck
	}
	all, err := module(files)
	if err != nil {
		return nil, err
	}
	cache, err := cacheDir()
	if err != nil {
		return nil, err
	}
	program := filepath.Join(cache, entryPrefix+digest(all)+".exe")
	if now := time.Now(); os.Chtimes(program, now, now) != nil {
		if err := link(all, host, func(built string) error { return keep(built, program) }); err != nil {
			return nil, err
		}
		prune(cache)
	}
	return exec.Command(program, args...), nil
}

// keep flushes a program before naming it, so that a crash leaves no broken entry.
func keep(built, program string) error {
	file, err := os.Open(built)
	if err != nil {
		return err
	}
	// Opening it for writing, as Windows needs for this, could make a concurrent start fail.
	_ = file.Sync()
	if err := file.Close(); err != nil {
		return err
	}
	return os.Rename(built, program)
}

func digest(files Files) string {
	hash := sha256.New()
	hash.Write(fmt.Appendln(nil, runtime.Version(), host))
	for _, name := range slices.Sorted(maps.Keys(files)) {
		hash.Write(fmt.Appendf(nil, "%q %d\n", name, len(files[name])))
		hash.Write(files[name])
	}
	return fmt.Sprintf("%.16x", hash.Sum(nil))
}

func cacheDir() (string, error) {
	dir := os.Getenv("KILN_CACHE")
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("no folder for compiled programs (set KILN_CACHE): %w", err)
		}
		dir = filepath.Join(base, "kiln")
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", fmt.Errorf("no folder for compiled programs (set KILN_CACHE): %w", err)
	}
	return filepath.Abs(dir)
}

// prune removes the entries used longest ago. Failing to costs only space.
func prune(cache string) {
	listed, _ := os.ReadDir(cache)
	var entries []fs.FileInfo
	for _, entry := range listed {
		if info, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), entryPrefix) {
			entries = append(entries, info)
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, entry := range entries[min(cacheEntries, len(entries)):] {
		if time.Since(entry.ModTime()) > inUse {
			_ = os.RemoveAll(filepath.Join(cache, entry.Name()))
		}
	}
}
