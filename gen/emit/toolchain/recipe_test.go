package toolchain

import (
	"fmt"
	"testing"
)

func TestSourcesAreGeneratedOnceForEachRecipe(t *testing.T) {
	t.Setenv("KILN_CACHE", t.TempDir())
	generated := 0
	for _, word := range []string{"one", "two", "one"} {
		command, err := CommandOf(Files{"word": []byte(word)}, func() (Files, error) {
			generated++
			return Files{"main.go": fmt.Appendf(nil, "package main\nfunc main() { print(%q) }", word)}, nil
		})
		if err != nil {
			t.Fatal(err)
		}
		if output, err := command.CombinedOutput(); string(output) != word {
			t.Errorf("the program for %q prints %q (%v)", word, output, err)
		}
	}
	if generated != 2 {
		t.Errorf("two recipes were generated %d times", generated)
	}
}
