package compiler_test

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	fused = regexp.MustCompile(`\((\S+)\)\s+FN?M(?:ADD|SUB)[SD]\s`)
	// The last bits of these functions depend on the processor.
	inexact = regexp.MustCompile(`(?i)\sCALL\s+(math\.(?:arch)?(?:exp|log|pow|a?sin|a?cos|a?tan|erf|gamma|hypot|cbrt)\w*)`)
)

func goForARM(t *testing.T, args ...string) string {
	t.Helper()
	command := exec.Command("go", args...)
	command.Env = append(os.Environ(), "GOOS=linux", "GOARCH=arm64")
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("go %s: %v\n%.2000s", args[0], err, output)
	}
	return string(output)
}

// A cost or a constant that rounded otherwise on one host would give other code
// there. arm64 has every form of fused instruction, so it stands for all hosts.
func TestArithmeticIsTheSameOnEveryHost(t *testing.T) {
	// Whatever needs avo only writes out what was planned, and is slow to build.
	const withoutAvo = `{{$avo := false}}{{range .Deps}}{{if eq . "github.com/mmcloughlin/avo/build"}}{{$avo = true}}{{end}}{{end}}` +
		`{{if and (not $avo) (ne .Name "main")}}{{.ImportPath}}{{end}}`
	packages := strings.Fields(goForARM(t, "list", "-f", withoutAvo, "kiln/asm/...", "kiln/gen/compiler/...", "kiln/spec/..."))
	listing := goForARM(t, slices.Concat([]string{"build", "-gcflags=-S"}, packages)...)
	if !strings.Contains(listing, "FMULD") || !slices.Contains(packages, "kiln/gen/compiler/passes") {
		t.Fatalf("no listing of the cost model, in %q", packages)
	}
	function := ""
	for line := range strings.Lines(listing) {
		if name, _, starts := strings.Cut(line, " STEXT "); starts {
			function = name
		}
		if match := fused.FindStringSubmatch(line); match != nil {
			t.Errorf("%s, in %s: a product is fused with a sum; write float64(x*y) + z", match[1], function)
		}
		if match := inexact.FindStringSubmatch(line); match != nil {
			t.Errorf("%s calls %s, which differs from host to host", function, match[1])
		}
	}
}
