package tables

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"kiln/runtime/data"
	"kiln/runtime/data/datatest"
)

const clean = `kind,size_cm,home,mass
cat,1.5,café,1000
dog,2.5,farm,3000
cat,NA,café,2000
dog,3.5,farm,2000
`

var pets = data.Options{
	Shape: []int{5}, Outputs: 2, Loss: "cross_entropy", Targets: []string{"kind"}, Scale: new(false),
	Columns: []data.Column{{Name: "size_cm", Kind: data.NumberOrMissing}, {Name: "home", Kind: data.Category, Slots: 2}, {Name: "mass", Kind: data.Number}},
}

var petSamples = []float32{1.5, 0, 1, 0, 1000, 2.5, 0, 0, 1, 3000, 2.5, 1, 1, 0, 2000, 3.5, 0, 0, 1, 2000}

func open(t testing.TB, text string, o data.Options) (*data.Set, error) {
	return Open(datatest.File(t, "t.csv", text), data.NewEncoding(o), o)
}

func fitted(t testing.TB, text string, rows []int32, o data.Options) *data.Set {
	t.Helper()
	set, err := open(t, text, o)
	if err != nil {
		t.Fatal(err)
	}
	set.Fit(rows, o)
	return set
}

func read(text string, e *data.Encoding) (values []float32, err error) {
	err = Read(strings.NewReader(text), "t.csv", e, data.Limits{Bytes: 1 << 16}, func(sample data.Sample) error {
		if sample.Err == nil {
			values = append(values, sample.Values...)
		}
		return sample.Err
	})
	return values, err
}

func edit(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(edit(",", "\t"))
	e := fitted(t, clean, nil, pets).Encoding
	for name, text := range map[string]string{
		"clean":             clean,
		"byte order mark":   "\ufeff" + clean,
		"UTF-16 with tabs":  utf16,
		"Windows":           edit("\n", "\r\n"),
		"old Mac":           edit("\n", "\r"),
		"decimal commas":    edit(",", ";", ".", ",", "000", ".000"),
		"thousands":         edit("1000", `"1,000"`, "3000", "3 000.00", "2000", "$2000"),
		"spaces":            edit(",", " , "),
		"bars":              edit(",", "|"),
		"quotes":            edit("cat", `"cat"`, "1.5", `"1.5"`, "mass", `"mass"`),
		"title":             "Pets,,,\n,,,\n" + clean,
		"remarks":           "sep=,\n# exported: today\nSource,kennel\n" + clean,
		"fence":             "```csv\n" + clean + "```\n",
		"groups":            "Pet,Measures,,\n" + clean,
		"rule":              edit("mass\n", "mass\n---,---,---,---\n"),
		"empty rows":        ",,,\n" + edit("\n", "\n\n  \n") + ",,,\n,,,\n",
		"final separator":   edit("\n", ",\n"),
		"joined files":      edit("3000\n", "3000\nkind,size_cm,home,mass\n"),
		"names as words":    edit("kind", "KIND", "size_cm", "Size (cm)"),
		"other spellings":   edit("NA,café", "?,CAFE\u0301", "dog,3.5,farm", "dog.,３.５,Farm"),
		"other order, more": "mass,x,home,size_cm,kind\n1e3,5\" nail,café,1.5,cat\n3000,,farm,2.5,dog\n2000,,café,,cat\n2000,,farm,3.5,dog",
	} {
		t.Run(name, func(t *testing.T) {
			set := fitted(t, text, nil, pets)
			if got := datatest.Samples(set); !slices.Equal(got, petSamples) || !slices.Equal(set.Labels, []int32{0, 1, 0, 1}) {
				t.Errorf("training: %v, %v", got, set.Labels)
			}
			if got, err := read(text, e); err != nil || !slices.Equal(got, petSamples) {
				t.Errorf("prediction: %v, %v", got, err)
			}
		})
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for want, text := range map[string]string{
		`t.csv:3: column "size_cm": "big" is not a number`: edit("2.5", "big"),
		`"inf" is not a number`:                            edit("2.5", "inf"),
		`"0x10" is not a number`:                           edit("2.5", "0x10"),
		`"2,5" is not a number`:                            edit("2.5", `"2,5"`),
		"too large":                                        edit("2.5", "1e99"),
		`"1,000" could have a decimal mark`:                edit(".5", "", "1000", `"1,000"`),
		`"1.000" could have a decimal mark`:                edit(",", ";", ".5", "", "1000", "1.000"),
		"t.csv:3: the row has 3 cells":                     edit(",3000", ""),
		"t.csv:3: the row has 5 cells":                     edit("3000", "3,000"),
		`t.csv:3: extraneous or missing "`:                 edit("3000", `"3000`),
		"t.csv:2: this looks like a row of units":          edit("mass\n", "mass\n,cm,,g\n"),
		"t.csv:6: this looks like a row of totals":         clean + "Total,7.5,,8000\n",
		`no column "mass"; the header has`:                 edit("mass", "weight"),
		"not UTF-8":                                        edit("é", "\xe9"),
		"no rows":                                          "kind,size_cm,home,mass\n",
		"3 classes":                                        edit("dog,3", "cow,3"),
	} {
		_, err := open(t, text, pets)
		datatest.Refused(t, err, want)
	}
}

func TestOnlyALastRowIsTakenForTotals(t *testing.T) {
	e := fitted(t, clean, nil, pets).Encoding
	if got, err := read(edit("cat,NA", "Total,NA"), e); err != nil || !slices.Equal(got, petSamples) {
		t.Errorf("in the middle: %v, %v", got, err)
	}
	if got, err := read(clean+"Total,7.5,,8000\n", e); err == nil || !slices.Equal(got, petSamples) {
		t.Errorf("at the end: %v, %v", got, err)
	}
}

func TestFittingSeesOnlyTheTrainingRows(t *testing.T) {
	o := pets
	o.Scale = nil
	set := fitted(t, edit("3.5,farm", "9.5,zoo"), []int32{1, 0}, o)
	want := []float32{0, 1, 1, 0, 0, 15, 0, 0, 0, 0}
	if got := datatest.Samples(set)[10:]; !slices.Equal(got, want) {
		t.Errorf("held-out rows are %v, want %v", got, want)
	}
	encoder, err := NewEncoder(set.Encoding)
	if err != nil {
		t.Fatal(err)
	}
	got := make([]float32, 5)
	if _, err := encoder.Row(got, []Cell{{Number: math.NaN()}, {Text: " Café"}, {Number: 2000}}); err != nil || !slices.Equal(got, want[:5]) {
		t.Errorf("a typed row is %v, %v", got, err)
	}
	if n := testing.AllocsPerRun(10, func() { set.Sample(0, got) }); n > 0 {
		t.Errorf("%v allocations for a sample", n)
	}
}

func TestRowsWithoutNames(t *testing.T) {
	_, body, _ := strings.Cut(clean, "\n")
	headless := data.Options{Shape: []int{4}, Outputs: 2, Targets: []string{"1"}, Scale: new(false)}
	for _, e := range []*data.Encoding{fitted(t, body, nil, headless).Encoding, fitted(t, clean, nil, headless).Encoding} {
		for _, text := range []string{"cat,7,farm,8", "7,farm,8\n", ",7,farm,8", "kind,size_cm,home,mass\ncat,7,farm,8"} {
			if got, err := read(text, e); err != nil || !slices.Equal(got, []float32{7, 0, 1, 8}) {
				t.Errorf("%q: %v, %v", text, got, err)
			}
		}
		_, err := read("7,8", e)
		datatest.Refused(t, err, "a row has 2 cells")
	}
	for _, text := range []string{"1,2\n3,4", "a b\n1 2\n 3   4", "1\t2\n3\t4\n"} {
		if got, err := read(text, data.NewEncoding(data.Options{Shape: []int{2}})); err != nil || !slices.Equal(got, []float32{1, 2, 3, 4}) {
			t.Errorf("plain numbers %q: %v, %v", text, got, err)
		}
	}
}

func TestHeadersAreToldFromData(t *testing.T) {
	for text, want := range map[string]bool{
		"1,2\n3,4":                          false,
		"x,y\n3,4":                          true,
		"NA,a\n3,b\n4,a":                    false,
		"0,1,2,3\n5,6,7,0":                  true,
		"colour,kind\nred,a\nred,b\nblue,a": true,
		"red,a\nred,b\nblue,a":              false,
		"name,2020,total\nx,1,2\ny,3,4":     true,
	} {
		if survey, err := Describe(datatest.File(t, "t.csv", text), data.Options{}); err != nil || survey.Header != want {
			t.Errorf("%q: %+v, %v", text, survey, err)
		}
	}
}

func TestRegression(t *testing.T) {
	o := data.Options{Shape: []int{1}, Outputs: 1, Loss: "mse"}
	set := fitted(t, "x,y\n1,10\n2,\n3,30\n", nil, o)
	if !slices.Equal(set.Targets, []float32{-1, 1}) || len(set.Notes) != 1 || !strings.HasSuffix(set.Name(1), ":4") {
		t.Errorf("targets %v, notes %q, second row %s", set.Targets, set.Notes, set.Name(1))
	}
	test, err := Open(datatest.File(t, "t.csv", "y,x\n50,4\n"), set.Encoding, o)
	if err != nil || test.Targets[0] != 3 || datatest.Samples(test)[0] != 2 || test.Baseline(nil) != 30 {
		t.Errorf("test set %+v, %v", test, err)
	}
	if set.Fingerprint == fitted(t, "x,y\n1,10\n2,\n3,31\n", nil, o).Fingerprint {
		t.Error("a changed target leaves the fingerprint alone")
	}
}

func TestColumnsAreRecognised(t *testing.T) {
	text := ",customerId,code,day,remark,weight,doors,same,blank,age,gappy,y\n"
	for i := range 60 {
		text += fmt.Sprintf("%d,%d,k%dx%d,%d/1/2024,on the %dth day,%d kg,%s,a,,%d,%s,0\n",
			i, i*37%101, i, i, i%28+1, i, i%30, []string{"2", "4", "5more"}[i%3], i*7%40, []string{"1.5", "", "2"}[i%3])
	}
	survey, err := Describe(datatest.File(t, "t.csv", text), data.Options{})
	if err != nil {
		t.Fatal(err)
	}
	choices, err := survey.Choose()
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{
		"ignore an identifier", "ignore an identifier", "ignore an identifier", "ignore a date", "ignore free text",
		"ignore numbers with units", "category 2, 4, 5more", "ignore the same", "ignore empty", "number 0 to 39", "number_or_missing",
	} {
		if got := fmt.Sprint(choices[i].Kind, " ", choices[i].Why); !strings.HasPrefix(got, want) {
			t.Errorf("%s: %s, want %s", choices[i].Name, got, want)
		}
	}
}

func TestSizeLimit(t *testing.T) {
	if _, err := read(strings.Repeat("1,2\n", 1<<15), data.NewEncoding(data.Options{Shape: []int{2}})); !errors.Is(err, data.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func FuzzTable(f *testing.F) {
	for _, text := range []string{clean, edit(",", ";", ".", ","), "t\n\n" + edit("cat", `"c""t"`), "1 2\n3 4", "a,b\n-,-\n(1),2%\nTotal,3"} {
		f.Add(text)
	}
	e := fitted(f, clean, nil, pets).Encoding
	path := datatest.File(f, "t.csv", "")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		values, _ := read(text, e)
		for inputs := 1; inputs <= 4; inputs += 3 {
			o := data.Options{Shape: []int{inputs}, Outputs: 2}
			if set, err := Open(path, data.NewEncoding(o), o); err == nil {
				set.Fit(nil, o)
				values = append(values, datatest.Samples(set)...)
			}
		}
		if slices.ContainsFunc(values, func(v float32) bool { return v-v != 0 }) {
			t.Errorf("accepted %v", values)
		}
	})
}
