package toolchain

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// greet runs the greeter, and returns its path.
func greet(t *testing.T) string {
	t.Helper()
	command, err := Command(greeter, "hello")
	if err != nil {
		t.Fatal(err)
	}
	if output, err := command.Output(); err != nil || string(output) != "hello" {
		t.Fatalf("got %q, %v", output, err)
	}
	return command.Path
}

func TestADamagedProgramIsRebuilt(t *testing.T) {
	t.Setenv("KILN_CACHE", t.TempDir())
	program := greet(t)
	for _, damage := range []func() error{
		func() error { return os.Truncate(program, 100_000) },
		func() error { return os.Chmod(program, 0o444) },
	} {
		if err := damage(); err != nil {
			t.Fatal(err)
		}
		program = greet(t)
	}
}

func TestAReadOnlyCacheIsUsed(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("KILN_CACHE", dir)
	program := greet(t)
	for _, path := range []string{program, dir} {
		if err := os.Chmod(path, 0o555); err != nil {
			t.Fatal(err)
		}
	}
	t.Cleanup(func() { _ = os.Chmod(dir, 0o755) })
	if again := greet(t); again != program {
		t.Errorf("ran %s, and not %s", again, program)
	}
}

func TestACacheThatCannotBeWrittenHasAPrivateSpare(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("KILN_CACHE", filepath.Join(os.DevNull, "cache")) // which not even root can make
	t.Setenv("TMPDIR", temporary)
	program := greet(t)
	if !strings.HasPrefix(program, temporary) {
		t.Fatalf("ran %s", program)
	}
	if err := os.Chmod(filepath.Dir(program), 0o777); err != nil {
		t.Fatal(err)
	}
	if _, err := Command(greeter); err == nil || !strings.Contains(err.Error(), "set KILN_CACHE") {
		t.Errorf("with a spare that others can write: %v", err)
	}
}
