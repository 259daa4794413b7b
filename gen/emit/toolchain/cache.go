package toolchain

import (
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"kiln/runtime/system/atomicfile"
)

const (
	entryPrefix  = "kiln-" // nothing else in the cache's folder is touched
	cacheEntries = 64
	inUse        = 10 * time.Minute // entries this fresh may be another kiln's
)

// Command compiles files, whose root is a main package, for this machine, and
// returns a command that runs them. Programs are kept, keyed on their source.
func Command(files Files, args ...string) (*exec.Cmd, error) {
	all, err := module(files)
	if err != nil {
		return nil, err
	}
	return cachedCommand(digest(all), func() (Files, error) { return all, nil }, args)
}

// CommandOf is Command for sources that are slow to generate. The recipe must hold all that they depend on, but for kiln itself.
func CommandOf(recipe Files, generate func() (Files, error), args ...string) (*exec.Cmd, error) {
	self, err := identity()
	if err != nil {
		return nil, err
	}
	return cachedCommand(digest(Files{"kiln": self, "recipe": []byte(digest(recipe))}), func() (Files, error) {
		files, err := generate()
		if err != nil {
			return nil, err
		}
		return module(files)
	}, args)
}

// identity tells this build of kiln from any other: Go puts a digest of a program near its start.
func identity() ([]byte, error) {
	const headBytes = 64 << 10
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	head, err := io.ReadAll(io.LimitReader(file, headBytes))
	return fmt.Append(head, info.Size(), info.ModTime().UnixNano()), err
}

func cachedCommand(digest string, module func() (Files, error), args []string) (*exec.Cmd, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return nil, errNoGo // even if the program is kept, so that success is not a matter of luck
	}
	program, err := cachedProgram(entryPrefix+digest, module)
	if err != nil {
		return nil, err
	}
	return exec.Command(program, args...), nil
}

func cachedProgram(key string, module func() (Files, error)) (string, error) {
	if usual, err := usualCache(); err == nil {
		if program := usual.find(key); program != "" {
			return program, nil
		}
	}
	cache, err := writableCache()
	if err != nil {
		return "", err
	}
	program := cache.find(key)
	if program != "" {
		return program, nil
	}
	files, err := module()
	if err != nil {
		return "", err
	}
	err = cache.link(files, host, func(built string) (err error) {
		program, err = cache.keep(key, built)
		return err
	})
	cache.prune()
	return program, err
}

// cache is a folder of programs. Each is named for its source and for its own checksum, so that damage shows.
type cache string

func (c cache) pathFor(key, program string) (string, error) {
	file, err := os.Open(program)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	sum := crc32.NewIEEE()
	_, err = io.Copy(sum, file)
	return filepath.Join(string(c), fmt.Sprintf("%s-%08x.exe", key, sum.Sum32())), err
}

// find returns a key's program, if there is one that is whole and may be run.
func (c cache) find(key string) string {
	names, _ := fs.Glob(os.DirFS(string(c)), key+"-*.exe")
	for _, name := range names {
		program, err := exec.LookPath(filepath.Join(string(c), name))
		if err != nil {
			continue
		}
		if whole, err := c.pathFor(key, program); err == nil && whole == program {
			_ = os.Chtimes(program, time.Time{}, time.Now()) // for prune, which a read-only cache is spared
			return program
		}
	}
	return ""
}

func (c cache) keep(key, built string) (string, error) {
	program, err := c.pathFor(key, built)
	if err != nil {
		return "", err
	}
	return program, os.Rename(built, program)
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

func usualCache() (cache, error) {
	dir := os.Getenv("KILN_CACHE")
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return "", err
		}
		dir = filepath.Join(base, "kiln")
	}
	dir, err := filepath.Abs(dir)
	return cache(dir), err
}

// writableCache returns the usual cache or, if that cannot be written, one among the temporary files.
func writableCache() (cache, error) {
	usual, err := usualCache()
	if err == nil {
		err = usual.prepare(0o777)
	}
	if err == nil {
		return usual, nil
	}
	if spare, ok := spareCache(); ok {
		return spare, nil
	}
	return "", fmt.Errorf("no folder for compiled programs (set KILN_CACHE): %w", err)
}

// spareCache must be private, or another user could leave programs in it for kiln to run.
func spareCache() (cache, bool) {
	dir, err := filepath.Abs(filepath.Join(os.TempDir(), fmt.Sprint("kiln-cache-", os.Getuid())))
	if err != nil || cache(dir).prepare(0o700) != nil {
		return "", false
	}
	info, err := os.Lstat(dir)
	return cache(dir), err == nil && isPrivate(info)
}

// prepare makes the folder, and tries whether it can be written.
func (c cache) prepare(mode fs.FileMode) error {
	if err := os.MkdirAll(string(c), mode); err != nil {
		return err
	}
	return atomicfile.Check(filepath.Join(string(c), entryPrefix+"trial"))
}

// prune removes the entries used longest ago. Failing to costs only space.
func (c cache) prune() {
	listed, _ := os.ReadDir(string(c))
	var entries []fs.FileInfo
	for _, entry := range listed {
		if info, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), entryPrefix) {
			entries = append(entries, info)
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, entry := range entries[min(cacheEntries, len(entries)):] {
		if time.Since(entry.ModTime()) > inUse {
			_ = os.RemoveAll(filepath.Join(string(c), entry.Name()))
		}
	}
}
