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

func TestARowOfTotalsIsKnownByItsSums(t *testing.T) {
	const rows = "id,name,size,price\n1,a,1.5,100\n2,b,2.25,140\n3,c,4,260\n4,d,7.5,300\n5,e,3,210\n6,f,2,333\n"
	for footer, isRefused := range map[string]bool{
		"7,Total,20.25,1343\n":                       true,
		"7,Grand Total,3.375,1343\n":                 true,
		",All,20.3,1344\n":                           true,
		",,20.25,1343\n":                             true,
		"7,合計,20.25,1343\n":                          true,
		",Total,20.25,1343\n,Average,3.375,223.83\n": true,
		"7,Total,3.5,250\n":                          false,
		"7,Total,35,2500\n":                          false,
		"7,g,2,1343\n":                               false,
		"7,Total,20.25,1343\n" + rows[len("id,name,size,price\n"):]: false,
	} {
		for _, text := range []string{rows + footer, strings.NewReplacer(",", ";", ".", ",").Replace(rows + footer)} {
			if _, err := Describe(datatest.File(t, "t.csv", text), data.Options{}); isRefused {
				datatest.Refused(t, err, "t.csv:8: this looks like a row of totals")
			} else if err != nil {
				t.Errorf("%q: %v", footer, err)
			}
		}
	}
	if got := survey(t, "dose,effect\n100,a\n200,a\n300,b\n400,b\n1000,b\n").Rows; got != 5 {
		t.Errorf("%d rows of round numbers, want 5", got)
	}
	e := fitted(t, clean, nil, pets).Encoding
	for footer, want := range map[string]int{"Total,7.5,,8000\nAverage,2.5,,2000\n": 4, "Total,2.5,farm,1000\n": 5} {
		if got, _ := read(clean+footer, e); len(got) != 5*want {
			t.Errorf("%q: %d rows have answers, want %d", footer, len(got)/5, want)
		}
	}
}

func TestStaleTotalsAreRefusedAnywhere(t *testing.T) {
	const rows = "a,1.5,100\nb,2.25,140\nc,4,260\nd,7.5,300\n"
	for _, below := range []string{"", rows + rows} {
		_, err := Describe(datatest.File(t, "t.csv", "name,size,price\n"+rows+"Total,35,2500\n"+below), data.Options{})
		datatest.Refused(t, err, "t.csv:6: this looks like a row of totals")
	}
}

func TestNumbersMayNameColumns(t *testing.T) {
	const one, three = "a,1.5\nb,-2.25\nc,4.5\nd,7.5\n", "a,1.5,2.5,.1\nb,2.25,1.5,.7\nc,4.5,9.5,.3\nd,7.5,1,.2\n"
	for text, want := range map[string]int{
		"state,2022\n" + one: 4, "e,3\n" + one: 5, "kind,1940,1945,1950\n" + three: 4, "kind,400,410,420\n" + three: 4, "e,2,1,5\n" + three: 5,
		"a,2022\nb,1999\nc,2001\nd,2010\ne,2003\n": 5,
	} {
		if got := survey(t, text).Rows; got != want {
			t.Errorf("%q has %d rows, want %d", text, got, want)
		}
	}
	for _, text := range []string{"state,50\n" + one, "town,2022\na,120\nb,56000\nc,3100\nd,870\n"} {
		_, err := Describe(datatest.File(t, "t.csv", text), data.Options{})
		datatest.Refused(t, err, "t.csv:1: this row could be data, or a header")
	}
}

func TestACellOfTwoLinesIsRefusedOnlyIfTheyCouldBeRows(t *testing.T) {
	const rows = "x,note\n1,a\n2,b\n3,c\n"
	if got := survey(t, rows+"4,\"first\nthen round(x,0)\"\n5,d\n").Rows; got != 5 {
		t.Errorf("%d rows, want 5", got)
	}
	_, err := Describe(datatest.File(t, "t.csv", rows+"4,\"big\n5,pipe 3\"\n6,d\n"), data.Options{})
	datatest.Refused(t, err, "t.csv:5: a quote opens a cell")
}

func TestATypedCellHasTheRangeOfAWrittenOne(t *testing.T) {
	e := trainedOn(t, table("x,y", 400, func(i int) string { return fmt.Sprintf("%d.5e30,%d", i, i%2) }))
	dst := make([]float32, data.Width(e.Table.Columns))
	_, err := encoderFor(e.Table).Row(dst, []Cell{{Number: 1e39}})
	datatest.Refused(t, err, "too large a number")
}
