package tables

import (
	"fmt"
	"strings"
	"testing"

	"kiln/runtime/data"
	"kiln/runtime/data/datatest"
)

// members is fitted on prices from 10.5 to 99.5.
func members(t *testing.T) *data.Encoding {
	return trainedOn(t, table("member,price,year,outcome", 180, func(i int) string {
		return fmt.Sprintf("%s,%d.5,%d,%d", cycle("Yes", "No")(i), 10+i*7%90, 2010+i%3, i%2)
	}))
}

// verdicts says of each row its line, and what is wrong or unusual in it.
func verdicts(text string, e *data.Encoding, limits data.Limits) (string, error) {
	var all []string
	err := Read(strings.NewReader(text), "t", e, limits, func(s data.Sample) error {
		verdict := strings.Join(append([]string{s.Name}, s.Unusual...), " ")
		if s.Err != nil {
			verdict += " failed"
		}
		all = append(all, verdict)
		return nil
	})
	return strings.Join(all, ", "), err
}

func TestEveryRowKeepsItsPlace(t *testing.T) {
	const header, good = "member,price,year\n", "Yes,61.2,2010\n"
	e := members(t)
	for text, want := range map[string]string{
		header + good + ",,\n" + good:                     "t:2, t:3 member price year, t:4",
		header + ",,\n" + good:                            "t:2 member price year, t:3",
		header + good + "\n  \n" + good + ",,\n\n,,\n":    "t:2, t:5",
		header + "Yes,12 usd,2010\n" + good + good:        "t:2 failed, t:3, t:4",
		header + good + "Yes,61\n" + good:                 "t:2, t:3 failed, t:4",
		header + good + "\"Yes\"!,61,2010\n" + good:       "t:2, t:3 failed, t:4",
		header + good + "\xff,61,2010\n" + good:           "t:2, t:3 failed, t:4",
		header + "-,-,-\n" + good:                         "t:2 failed, t:3",
		header + "sep=x,61,2010\n" + good:                 "t:2 member, t:3",
		"Yes,,\n" + good + good:                           "t:1 price year, t:2, t:3",
		header + "Maybe,6122,2010\n" + good:               "t:2 member price, t:3",
		header + strings.Repeat("No,101,2031\n", 3):       "t:2, t:3, t:4",
		strings.ReplaceAll(header+",,\n"+good, ",", "\t"): "t:2 member price year, t:3",
	} {
		if got, err := verdicts(text, e, data.Limits{}); err != nil || got != want {
			t.Errorf("%q: %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestACategoryOfTrainingsIsNeverUnusual(t *testing.T) {
	text := table("surname,x,outcome", 4*mostRare, func(i int) string { return fmt.Sprintf("name%d,%d.5,%d", i/2, i%7, i%2) })
	o := data.Options{Shape: []int{11}, Outputs: 2, Loss: "cross_entropy"}
	o.Columns = []data.Column{{Name: "surname", Kind: data.Category, Slots: 10}, {Name: "x", Kind: data.Number}}
	got, err := verdicts(text, fitted(t, text, nil, o).Encoding, data.Limits{})
	if err != nil || strings.Contains(got, "surname") {
		t.Errorf("%d rows are unusual (%v)", strings.Count(got, "surname"), err)
	}
}

func TestDriftIsRefusedUnlessAllowed(t *testing.T) {
	e := members(t)
	for want, row := range map[string]func(int) string{
		`"price" is unlike training's: 100% of its values are such as "6122", where training had 10.5 to 99.5`: cycle("Yes,6122,2010"),
		`"price" is unlike training's: 100% of its values are such as "0.61"`:                                  cycle("Yes,0.61,2010"),
		`"price" is unlike training's: 75% of its cells are missing`:                                           cycle("Yes,,2010", "No,NA,2010", "No,,2010", "No,20,2010"),
		`"member" is unlike training's: 100% of its values are such as "2"`:                                    cycle("2,61,2010", "2,61,2010", "1,61,2010"),
		`"year" is unlike training's: 100% of its values are such as "10"`:                                     cycle("Yes,61,10"),
		`"year" is unlike training's: 100% of its values are such as "120000"`:                                 cycle("Yes,61,120000"),
	} {
		text := table("member,price,year,outcome", 12, func(i int) string { return row(i) + ",1" })
		got, err := verdicts(text, e, data.Limits{})
		if datatest.Refused(t, err, want, "--allow-drift"); got != "" {
			t.Errorf("a refused file gave %s", got)
		}
		column := strings.Split(want, `"`)[1]
		if got, err := verdicts(text, e, data.Limits{AllowDrift: true}); err != nil || !strings.HasPrefix(got, "t:2 "+column+", t:3 "+column) {
			t.Errorf("allowed: %s, %v", got, err)
		}
		set, err := Open(datatest.File(t, "t.csv", text), e, data.Options{Outputs: 2, Loss: "cross_entropy"})
		if err != nil || len(set.Notes) != 1 || !strings.Contains(set.Notes[0], want) {
			t.Errorf("as labelled data: %+v, %v", set, err)
		}
	}
}

func TestDriftIsJudgedOverAWholeLargeFile(t *testing.T) {
	const rows = 100_000
	e := members(t)
	for cents, refused := range map[[2]int]bool{{0, rows / 3}: false, {rows / 3, rows}: true} {
		text := table("member,price,year", rows, func(i int) string {
			if i >= cents[0] && i < cents[1] {
				return "Yes,6122,2010"
			}
			return "Yes,61.2,2010"
		})
		if _, err := verdicts(text, e, data.Limits{}); (err != nil) != refused {
			t.Errorf("cents in rows %v: %v", cents, err)
		}
	}
}

func TestWhatTrainingOftenSawIsNoDrift(t *testing.T) {
	e := trainedOn(t, table("town,score,y", 400, func(i int) string {
		return fmt.Sprintf("t%d,%s,%d", i%130, cycle("", "", "", "", "", "", "", "", "1.5", "2.5")(i), i%2)
	}))
	rare := table("town,score", 9, func(i int) string { return fmt.Sprintf("t%d,", 120+i) })
	if got, err := verdicts(rare, e, data.Limits{}); err != nil || strings.ContainsAny(got, "sw") {
		t.Errorf("%s, %v", got, err)
	}
}

func TestQuotes(t *testing.T) {
	rows := func(separator string) string {
		return strings.ReplaceAll(table("size,note,label", 300, func(i int) string {
			return fmt.Sprintf("%d.5,%s,a", i, map[int]string{50: `"big pipe`, 250: `pipe 3"`, 260: `"say ""red"""`}[i])
		}), ",", separator)
	}
	s := survey(t, rows("\t"))
	if got := fmt.Sprint(s.Rows, s.Inputs[1].Values()); got != `300 [{ 297} {"big pipe 1} {pipe 3" 1} {say "red" 1}]` {
		t.Errorf("TSV: %s", got)
	}
	_, err := Describe(datatest.File(t, "t.csv", rows(",")), data.Options{})
	datatest.Refused(t, err, "t.csv:52: a quote opens a cell that runs over the rows below")
	for _, text := range []string{"x\tnote\ty\n1\t\"two\nlines\"\ta\n2\t\"a\ttab\"\tb\n", "x,note,y\n1,\"1 High St, Ely,\nUK\",a\n2,,b\n"} {
		if got := survey(t, text).Rows; got != 2 {
			t.Errorf("%q has %d rows, want 2", text, got)
		}
	}
}

func TestDecimalMarks(t *testing.T) {
	raw := func(text string) *data.Encoding {
		o := inferred(t, text)
		o.Scale = new(false)
		return fitted(t, text, nil, o).Encoding
	}
	points := raw(table("weight,options,y", 30, cycle(`0.403,"1,2",a`, `2.283,"1,2",b`, `1.100,3,b`)))
	expectInputs(t, points, "weight,options\n1.250,\"1,2\"", 1.25, 1, 0)
	expectInputs(t, points, "weight;options\n1,25;3\n1,250;3", 1.25, 0, 1, 1.25, 0, 1)
	commas := raw(table("weight;y", 30, cycle("0,403;a", "2,283;b")))
	expectInputs(t, commas, "weight;y\n1,250;a", 1.25)
	expectInputs(t, commas, "weight\n1,5\n2,5", 1.5, 2.5)
	expectInputs(t, commas, "weight,y\n1.250,a", 1.25)
	for _, text := range []string{"weight;options\n1,250;3", "weight,options\n1.250,3\n2.500,3\n\"2,5\",3"} {
		_, err := read(text, points)
		datatest.Refused(t, err, "t.csv:2", "could have a decimal mark")
	}
	_, err := survey(t, table("weight,options,y", 30, cycle(`1.403,"1,2",a`, `2.283,3,b`))).Choose()
	datatest.Refused(t, err, `"1.403" could have a decimal mark`, "--decimal")
}

func TestColumnsAreNotGuessed(t *testing.T) {
	e := members(t)
	for text, want := range map[string]string{
		"member,price,year,price\nYes,61,2010,62": `columns 2 and 4 are both named "price"`,
		"member,price,year\nYes,6²,2010":          "is not a number",
		"member,price,year\nYes,(-61),2010":       "is not a number",
	} {
		_, err := read(text, e)
		datatest.Refused(t, err, want)
	}
	_, err := read("a,b,3\n1.5,2.5,3.5", trainedOn(t, "a,b,2,y\n1.5,2.5,3.5,p\n2.5,1.5,4.5,q\n"))
	datatest.Refused(t, err, `there is no column "2"`)
}

func BenchmarkRead(b *testing.B) {
	text := table("kind,size_cm,home,mass", 100_000, cycle("cat,1.5,café,1000", "dog,2.5,farm,3000"))
	e := fitted(b, clean, nil, pets).Encoding
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if err := Read(strings.NewReader(text), "t.csv", e, data.Limits{}, func(s data.Sample) error { return s.Err }); err != nil {
			b.Fatal(err)
		}
	}
}

func TestTimesAreHeldNearTrainingsRange(t *testing.T) {
	e := members(t)
	for given, held := range map[int]float64{2011: 2011, 2026: 2012.5, 1990: 2009.5} {
		got, err := read(table("member,price,year", 5, cycle(fmt.Sprint("Yes,61,", given))), e)
		if want := e.Table.Columns[2].Input(held); err != nil || got[3] != want {
			t.Errorf("%d gives %v, %v; want %v", given, got, err, want)
		}
	}
	// These only look like years, so an answer says that one was held.
	e = trainedOn(t, table("rpm,y", 60, func(i int) string { return fmt.Sprintf("%d,%d", 1900+i*7%60, i%2) }))
	if got, err := verdicts("rpm\n1950\n2090\n", e, data.Limits{}); err != nil || got != "t:2, t:3 rpm" {
		t.Errorf("%s, %v", got, err)
	}
}
