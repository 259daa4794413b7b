package tables

import (
	"fmt"
	"strings"
	"testing"

	"kiln/runtime/data"
	"kiln/runtime/data/datatest"
)

func TestARowOfAveragesIsNoSample(t *testing.T) {
	const rows = "name,size,price\na,1.5,100\nb,2.25,140\nc,4,260\nd,7.5,300\ne,3,210\nf,2,333\n"
	for footer, isRefused := range map[string]bool{
		"Average,3.375,223.833333\n":             true,
		"Mean:,3.4,224\nStd. dev.,2.2,91\n":      true,
		"Overall avg,20.25,223.8\n":              true,
		",3.375,223.83333333333334\n":            true,
		"平均,3.375,223.8333\n":                    true,
		"Average,5.5,280\n":                      false,
		"g,3,224\n":                              false,
		"g,3.375,150\n":                          false,
		"Average,9,400\nAverage,4.2,249\ng,1,90": false,
	} {
		for _, text := range []string{rows + footer, strings.NewReplacer(",", ";", ".", ",").Replace(rows + footer)} {
			path := datatest.File(t, "t.csv", text)
			_, described := Describe(path, data.Options{})
			_, opened := open(t, text, data.Options{Shape: []int{1}, Outputs: 1})
			if isRefused {
				datatest.Refused(t, described, "t.csv:8: this looks like a row of averages")
				datatest.Refused(t, opened, "t.csv:8: this looks like a row of averages")
			} else if described != nil {
				t.Errorf("%q: %v", footer, described)
			}
		}
	}
}

func TestQuotedTabsAndLineEndsAreReadOrRefused(t *testing.T) {
	plain := func(rows int) string { return "x\tnote\n" + strings.Repeat("1\tsome words\n", rows) }
	const either, onlyQuoted = "2\t\"a\n3\tb\"\n", "2\t\"a\nb\"\n"
	doubt := func(line int) string {
		return fmt.Sprintf("opens a cell on line %d and closes it on line %d", line, line+1)
	}
	for text, want := range map[string]string{
		plain(2) + either:                      doubt(4),
		plain(headSize/10) + either:            doubt(headSize/10 + 2),
		plain(headSize/10) + onlyQuoted:        doubt(headSize/10 + 2),
		plain(300) + onlyQuoted:                "\n302 2|a\nb",
		plain(300) + "2\t\"a\tb\"\n":           "\n302 2|a\tb",
		"Title\n" + plain(5) + onlyQuoted:      "\n8 2|a\nb",
		plain(2) + either + "4\t5\" disk\n":    "\n4 2|\"a\n5 3|b\"\n6 4|5\" disk",
		plain(2) + "2\t\"never closed\n3\tb\n": "\n4 2|\"never closed\n5 3|b",
	} {
		if got := spellOut(strings.NewReader(text), "t"); !strings.Contains(got, want) {
			t.Errorf("%q gives %q, want %q", text[max(0, len(text)-40):], got[max(0, len(got)-200):], want)
		}
	}
}
