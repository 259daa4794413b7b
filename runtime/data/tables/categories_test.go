package tables

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"kiln/runtime/data"
	"kiln/runtime/data/datatest"
)

// table returns a header and the rows that row makes.
func table(header string, rows int, row func(i int) string) string {
	var text strings.Builder
	text.WriteString(header + "\n")
	for i := range rows {
		text.WriteString(row(i) + "\n")
	}
	return text.String()
}

func cycle(values ...string) func(int) string {
	return func(i int) string { return values[i%len(values)] }
}

func survey(t *testing.T, text string) *Survey {
	t.Helper()
	s, err := Describe(datatest.File(t, "t.csv", text), data.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// inferred returns the options that init would write for a table with two classes.
func inferred(t *testing.T, text string) data.Options {
	t.Helper()
	choices, err := survey(t, text).Choose()
	if err != nil {
		t.Fatal(err)
	}
	o := data.Options{Outputs: 2, Loss: "cross_entropy"}
	for _, c := range choices {
		o.Columns = append(o.Columns, c.Column)
	}
	o.Shape = []int{data.Width(o.Columns)}
	return o
}

func trainedOn(t *testing.T, text string) *data.Encoding {
	t.Helper()
	return fitted(t, text, nil, inferred(t, text)).Encoding
}

func expectInputs(t *testing.T, e *data.Encoding, text string, want ...float32) {
	t.Helper()
	if got, err := read(text, e); err != nil || !slices.Equal(got, want) {
		t.Errorf("%q gives %v, %v; want %v", text, got, err, want)
	}
}

func TestSpellingsThatTrainingSawStayApart(t *testing.T) {
	e := trainedOn(t, table("gene,y", 30, cycle("AA,a", "Aa,b", "aa,a")))
	expectInputs(t, e, "gene\nAA\nAa\naa\naA", 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0)

	// Among many values, a rare one has no input, and must not borrow that of its like.
	many := table("code,y", 150, func(i int) string { return fmt.Sprintf("k%d,%d", i%25, i%2) }) + "K1,0\n"
	expectInputs(t, trainedOn(t, many), "code\nK1", make([]float32, 25)...)
}

func TestNewSpellingsMatchLoosely(t *testing.T) {
	for trained, others := range map[[2]string][]string{
		{"No", "Yes"}:      {"False\nTrue", "n\ny", "NO\nyes.", "0\n1"},
		{"FALSE", "TRUE"}:  {"No\nYes"},
		{"01792", "03182"}: {"1792\n3182.0"},
	} {
		e := trainedOn(t, table("x,y", 10, cycle(trained[0]+",a", trained[1]+",b")))
		for _, cells := range others {
			expectInputs(t, e, "x\n"+cells, 1, 0, 0, 1)
		}
	}
}

func TestSpellingsShareAnInputIfTheSpecHasTooFew(t *testing.T) {
	o := data.Options{Shape: []int{2}, Outputs: 2, Columns: []data.Column{{Name: "x", Kind: data.Category, Slots: 2}}}
	e := fitted(t, table("x,y", 14, cycle("Red,a", "Red,a", "Red,a", "red,a", "red,a", "Blue,b", "blue,b")), nil, o).Encoding
	expectInputs(t, e, "x\nRed\nred\nBlue\nblue", 1, 0, 1, 0, 0, 1, 0, 1)
}

func TestLabels(t *testing.T) {
	for _, c := range []struct {
		labels string
		how    Labels
		want   string // the classes, or part of the error
	}{
		{"007 7 1.1 1.10", "", "[1.1 1.10 007 7]"},
		{"AA Aa aa", "", "[AA Aa aa]"},
		{"AaBb AABB aabb", "", "[AABB AaBb aabb]"},
		{"Yes Yes yes No NA", "", "[No Yes]"},
		{"True 1 1 False 0", "", "[False True]"},
		{"True 1 False 0", Exact, "[0 1 False True]"},
		{"0 1 NA", "", "[0 1]"},
		{"cat dog ? NaN", "", "[cat dog]"},
		{"NA EU APAC", "", "--labels exact makes it a class"},
		{"NA EU APAC", Exact, "[APAC EU NA]"},
		{"NA EU APAC", Loose, "[APAC EU]"},
		{"cat cat Cat dog", "", `"cat", "Cat" could be one class or several`},
		{"0 1 1 1.0", "", `"1", "1.0" could be one class or several`},
		{"cat cat Cat dog", Exact, "[Cat cat dog]"},
		{"cat cat Cat dog", Loose, "[cat dog]"},
	} {
		labels := strings.Fields(c.labels)
		text := table("x,y", 2*len(labels), func(i int) string { return fmt.Sprintf("%d.5,%s", i, labels[i%len(labels)]) })
		values, err := survey(t, text).Targets[0].Classes(c.how)
		if err != nil {
			datatest.Refused(t, err, c.want)
			continue
		}
		classes := textsOf(values)
		if data.SortClasses(classes); fmt.Sprint(classes) != c.want {
			t.Errorf("%s, %q: classes %v, want %s", c.labels, c.how, classes, c.want)
		}
		// Training finds the same classes, whether the spec lists them or only counts them.
		for _, listed := range [][]string{classes, nil} {
			set := fitted(t, text, nil, data.Options{Shape: []int{1}, Outputs: len(classes), Loss: "cross_entropy", Classes: listed})
			counts := make([]int, len(classes))
			for _, label := range set.Labels {
				counts[label]++
			}
			for _, v := range values {
				if i := slices.Index(set.Encoding.Classes, v.Text); i < 0 || counts[i] != v.Count {
					t.Errorf("%s, %q: classes %v have %v rows, want %v", c.labels, c.how, set.Encoding.Classes, counts, values)
				}
			}
		}
	}
}

func TestNumbersAreClassesOnlyIfTheyWereInTraining(t *testing.T) {
	o := data.Options{Shape: []int{1}, Outputs: 2, Loss: "cross_entropy", Classes: []string{"leave", "stay"}}
	numbers := "x,y\n1.5,1\n2.5,0\n"
	_, err := Open(datatest.File(t, "t.csv", numbers), fitted(t, "x,y\n1.5,stay\n2.5,leave\n", nil, o).Encoding, o)
	datatest.Refused(t, err, `"1" (first at`, `is not one of the classes: "leave", "stay"`)

	set, err := Open(datatest.File(t, "t.csv", numbers), fitted(t, numbers, nil, o).Encoding, o)
	if err != nil || !slices.Equal(set.Labels, []int32{1, 0}) {
		t.Errorf("after training on numbers: %+v, %v", set, err)
	}
}

func TestNumbersThatAreNoAmounts(t *testing.T) {
	counting := func(from int) func(int) string { return func(i int) string { return fmt.Sprint(from + i) } }
	for _, c := range []struct {
		name string
		cell func(int) string
		want data.ColumnKind
	}{
		{"area", cycle("03182", "01792", "10001"), data.Category},
		{"zip code", cycle("94103", "10001"), data.Category},
		{"release", cycle("1.1", "1.10", "1.2"), data.Category},
		{"price", cycle("1", "1.0", "2.5", "0.5"), data.Number},
		{"size", func(i int) string { return map[bool]string{true: "05", false: fmt.Sprint(1 + i*7%150)}[i == 9] }, data.Number},
		{"dep", func(i int) string { return fmt.Sprintf("%02d%02d", i*7%24, i*13%60) }, data.Number},
		{"bearing", func(i int) string { return fmt.Sprintf("%03d", i*7%360) }, data.Number},
		{"store code", func(i int) string { return fmt.Sprintf("%03d", i*7%50) }, data.Category},
		{"dose", counting(1), data.Number},
		{"year", counting(1900), data.Number},
		{"NO", func(i int) string { return fmt.Sprint(i * 7 % 40) }, data.Number},
		{"No", counting(1), data.Ignored},
		{"Sample Number", counting(1), data.Ignored},
		{"atomic number", counting(1), data.Number},
		{"", func(i int) string { return fmt.Sprint(i * 7 % 401) }, data.Ignored},
		{"index", func(i int) string { return fmt.Sprint(i * 7 % 401) }, data.Ignored},
		{"rate", cycle("0.3", "0.30000000000000004"), data.Ignored},
	} {
		text := table(c.name+",other,y", 400, func(i int) string { return fmt.Sprintf("%s,%d.5,%d", c.cell(i), i*i%13, i%2) })
		if got := inferred(t, text).Columns[0].Kind; got != c.want {
			t.Errorf("%s is read as %s, want %s", c.name, got, c.want)
		}
	}
}

func TestPaddedNumbersThatCouldBeEitherAreAskedAbout(t *testing.T) {
	text := table("x,y", 400, func(i int) string { return fmt.Sprintf("%03d,%d", i*7%90, i%2) })
	_, err := survey(t, text).Choose()
	datatest.Refused(t, err, "could be amounts or codes", `--number "x"`)
	for _, kind := range []data.ColumnKind{data.Number, data.Category} {
		s := survey(t, text)
		if err := s.Declare("x", kind); err != nil {
			t.Fatal(err)
		}
		if choices, err := s.Choose(); err != nil || choices[0].Kind != kind {
			t.Errorf("declared as %s: %v, %v", kind, choices, err)
		}
	}
}

func TestYesAndNoAreOneAndZeroOnlyWhereThereIsNothingElse(t *testing.T) {
	expectInputs(t, trainedOn(t, table("x,y", 10, cycle("0,a", "1,b"))), "x,y\nFalse,a\nyes,a", -1, 1)
	_, err := read("x,y\nTrue,a", trainedOn(t, table("x,y", 9, cycle("0,a", "1,b", "2,b"))))
	datatest.Refused(t, err, "is not a number")
	expectInputs(t, trainedOn(t, table("x,y", 9, cycle("No,a", "Yes,b", "Maybe,b"))), "x\n1", 0, 0, 0)
}
