package tables

import (
	"os"
	"strings"
	"testing"
)

func TestAHeldFileIsDecodedOnce(t *testing.T) {
	for _, name := range []string{"report.xlsx", "indexed.parquet"} {
		content, err := os.ReadFile(savedSheets + name)
		if err != nil {
			t.Fatal(err)
		}
		whole, cut := string(content), string(content[:100])
		release := Hold(name)
		fault := spellOut(strings.NewReader(cut), name)
		want := spellOut(strings.NewReader(whole), name)
		Hold(name)() // which leaves it to the first
		if got := spellOut(strings.NewReader(cut), name, "a"); got != want || want == fault {
			t.Errorf("%s was decoded again, and gives %s", name, got)
		}
		if release(); spellOut(strings.NewReader(cut), name) != fault {
			t.Errorf("%s is still held", name)
		}
	}
}
