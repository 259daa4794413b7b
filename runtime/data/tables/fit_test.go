package tables

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"kiln/runtime/data"
	"kiln/runtime/data/datatest"
)

var (
	oneNumber   = data.Options{Shape: []int{1}, Outputs: 2, Loss: "cross_entropy", Columns: []data.Column{{Name: "x", Kind: data.Number}}}
	oneQuantity = data.Options{Shape: []int{1}, Outputs: 1, Loss: "mse"}
)

func column(rows int, value func(i int) float64) string {
	return table("x,y", rows, func(i int) string { return fmt.Sprintf("%v,%d", value(i), i%2) })
}

// ages run from 18 to 80, but for the given rows.
func ages(outliers ...int) func(int) float64 {
	return func(i int) float64 {
		if slices.Contains(outliers, i) {
			return 99999999
		}
		return float64(18 + i*11%63)
	}
}

func firstRows(count int) []int32 {
	rows := make([]int32, count)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

func TestOutliersDoNotFlattenAColumn(t *testing.T) {
	for name, outliers := range map[string][]int{"one": {500}, "a few": {3, 70, 500, 800}, "held out": {950}} {
		set := fitted(t, column(1000, ages(outliers...)), firstRows(900), oneNumber)
		c := set.Encoding.Table.Columns[0]
		if span, largest := c.Input(80)-c.Input(18), slices.Max(datatest.Samples(set)); span < 2 || span > 4 || largest > 20 {
			t.Errorf("%s: the ages span %v, and the largest input is %v", name, span, largest)
		}
		if got := c.Number(c.Input(5000)); c.Seen.High != 80 || math.Abs(got-5000) > 0.01 {
			t.Errorf("%s: the usual range ends at %v, and 5000 comes back as %v", name, c.Seen.High, got)
		}
	}
}

func TestOnlyHeavyTailsAreCompressed(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	heavy := fitted(t, column(1000, func(int) float64 { return math.Exp(3 * random.NormFloat64()) }), nil, oneNumber).Encoding.Table.Columns[0]
	if gap := heavy.Input(2) - heavy.Input(1); gap < 0.3 || heavy.Input(1e5) > 20 || heavy.Input(1e5) <= heavy.Input(1e4) {
		t.Errorf("1 and 2 are %v apart, and 1e5 is %v", gap, heavy.Input(1e5))
	}
	for name, value := range map[string]func(int) float64{
		"even":         ages(),
		"skewed":       func(int) float64 { return random.ExpFloat64() },
		"mostly zeros": func(i int) float64 { return float64(5000 * max(i%50-47, 0)) },
		"times":        func(i int) float64 { return 1.7e9 + float64(i%20) },
		"tiny":         func(i int) float64 { return 1.6e-19 * float64(i%3) },
	} {
		var inputs data.Moments
		for _, input := range datatest.Samples(fitted(t, column(1000, value), nil, oneNumber)) {
			inputs.Add(float64(input))
		}
		if math.Abs(inputs.Mean) > 1e-5 || inputs.IsConstant() || math.Abs(inputs.Spread()-1) > 1e-5 {
			t.Errorf("%s: mean %v and deviation %v", name, inputs.Mean, inputs.Spread())
		}
	}
}

func TestRoundingIsNoVariation(t *testing.T) {
	for _, pair := range [][2]float64{{0.3, 0.30000000000000004}, {0.3, 0.30000001192092896}, {0, 5.551115123125783e-17}, {1e6, 1000000.0000000001}} {
		e := fitted(t, column(100, func(i int) float64 { return pair[i%2] }), nil, oneNumber).Encoding
		near := pair[0] + 0.0001*max(pair[0], 1)
		if got, err := read(column(5, func(int) float64 { return near }), e); err != nil || math.Abs(float64(got[0])) > 0.001 {
			t.Errorf("after %v, %v gives %v, %v", pair, near, got, err)
		}
	}
}

func quantities(value func(int) float64) string {
	return table("x,y", 1000, func(i int) string { return fmt.Sprintf("%d.5,%v", i%7, value(i)) })
}

func TestOutliersAmongTargets(t *testing.T) {
	text := quantities(ages(3, 500, 950))
	set := fitted(t, text, firstRows(900), oneQuantity)
	if scale := set.Encoding.Targets[0].Scale; scale > 20 || slices.Max(set.Targets) > 2 || !strings.Contains(strings.Join(set.Notes, ""), `:5: "y" is 1e+08`) {
		t.Errorf("the scale is %v, the largest target %v, the notes %q", scale, slices.Max(set.Targets), set.Notes)
	}
	test, err := Open(datatest.File(t, "t.csv", text), set.Encoding, oneQuantity)
	if err != nil || math.Abs(set.Encoding.Targets[0].Value(test.Targets[3])/99999999-1) > 1e-6 {
		t.Errorf("a test set must keep its outliers: %v", err)
	}
}

func TestAHeavyTailOfTargetsKeepsItsValues(t *testing.T) {
	value := func(i int) float64 { return math.Exp(float64(i) / 60) }
	set := fitted(t, quantities(value), nil, oneQuantity)
	if set.Notes != nil || slices.Max(set.Targets) > 20 || set.Targets[520]-set.Targets[480] < 0.3 {
		t.Errorf("notes %q, the largest target %v, two in the middle %v and %v", set.Notes, slices.Max(set.Targets), set.Targets[480], set.Targets[520])
	}
	set.Encoding.Unscale(set.Targets)
	for _, i := range []int{300, 700, 999} {
		if math.Abs(float64(set.Targets[i])/value(i)-1) > 1e-4 {
			t.Errorf("target %d comes back as %v, want %v", i, set.Targets[i], value(i))
		}
	}
}

// continued fits a table as training does that starts from weights with the given encoding.
func continued(t *testing.T, first *data.Encoding, text string, o data.Options, newHead bool) (*data.Set, error) {
	metadata := map[string]string{}
	if err := first.Save(metadata); err != nil {
		t.Fatal(err)
	}
	e, err := data.Inherit(metadata, o, newHead)
	if err != nil {
		return nil, err
	}
	set, err := Open(datatest.File(t, "t.csv", text), e, o)
	if err == nil {
		set.Fit(nil, o)
	}
	return set, err
}

func TestContinuedTrainingKeepsTheEncoding(t *testing.T) {
	first := table("colour,size,kind", 30, cycle("red,1,b", "red,3,b", "blue,2,a"))
	o := inferred(t, first)
	e := fitted(t, first, nil, o).Encoding
	second := table("size,colour,kind", 40, cycle("4,blue,b", "5,blue,b", "3,red,b", "99999999,green,b"))
	set, err := continued(t, e, second, o, false)
	if err != nil {
		t.Fatal(err)
	}
	const rows = "colour,size\nred,1\nblue,3\n"
	before, _ := read(rows, e)
	expectInputs(t, set.Encoding, rows, before...)
	if got := datatest.Samples(set); set.Labels[0] != 1 || got[1] != 1 || got[9]+got[10] != 0 || got[11] > 40 {
		t.Errorf("label %d, inputs %v", set.Labels[0], got[:12])
	}
	if got, err := verdicts("colour,size\ngreen,5\n", set.Encoding, data.Limits{}); got != "t:2" {
		t.Errorf("a row like the second table's: %s, %v", got, err)
	}

	three := o
	three.Outputs = 3
	set, err = continued(t, e, table("colour,size,kind", 9, cycle("blue,3,c", "blue,3,b", "red,2,a")), three, true)
	if err != nil || !slices.Equal(set.Encoding.Classes, []string{"a", "b", "c"}) || set.Encoding.NewHead {
		t.Fatalf("a new head: %+v, %v", set, err)
	}
	expectInputs(t, set.Encoding, rows, before...)
}

func TestContinuedTrainingKeepsTheTargetsScale(t *testing.T) {
	e := fitted(t, "x,y,z\n1.5,10,1\n2.5,30,2\n", nil, with(oneQuantity, "y")).Encoding
	for _, c := range []struct {
		target  string
		newHead bool
		want    []float32
	}{{"y", false, []float32{1, 3}}, {"y", true, []float32{-1, 1}}, {"z", false, []float32{1, -1}}} {
		set, err := continued(t, e, "x,y,z\n1.5,30,9\n2.5,50,7\n", with(oneQuantity, c.target), c.newHead)
		if err != nil || !slices.Equal(set.Targets, c.want) {
			t.Errorf("%+v: %+v, %v", c, set, err)
		}
	}
}

func with(o data.Options, target string) data.Options {
	o.Targets, o.Columns = []string{target}, oneNumber.Columns
	return o
}

func TestContinuedTrainingRefusesWhatCannotBeRight(t *testing.T) {
	text := table("colour,size,kind", 30, cycle("red,1,b", "red,3,b", "blue,2,a"))
	e := trainedOn(t, text)
	for want, change := range map[string]func(o *data.Options){
		`the spec reads column "mass", but the weights were trained on "colour", "size"`: func(o *data.Options) { o.Columns[1].Name = "mass" },
		`but the weights were trained with it as {category: {values: 2}}`:                func(o *data.Options) { o.Columns[0].Slots = 3 },
		`the spec reads 1 columns`:      func(o *data.Options) { o.Columns = o.Columns[:1] },
		`the spec lists "b" as class 0`: func(o *data.Options) { o.Classes = []string{"b", "a"} },
	} {
		o := inferred(t, text)
		change(&o)
		_, err := continued(t, e, text, o, false)
		datatest.Refused(t, err, want)
	}
	_, err := continued(t, e, text+"red,1,c\n", inferred(t, text), false)
	datatest.Refused(t, err, `"c" (first at`, "is not one of the classes")
}

func TestLargeTargetsThatAreRealStay(t *testing.T) {
	for name, c := range map[string]struct {
		isLarge func(i int) bool
		step    float64
		stays   bool
	}{
		"a few, foretold":   {func(i int) bool { return i >= 995 }, 0, true},
		"many, and varied":  {func(i int) bool { return i%31 == 0 }, 1, true},
		"a mark for absent": {func(i int) bool { return i%31 == 0 }, 0, false},
	} {
		set := fitted(t, table("x,y", 1000, func(i int) string {
			if c.isLarge(i) {
				return fmt.Sprintf("%d.5,%v", i, 50000+c.step*float64(i))
			}
			return fmt.Sprintf("%d.5,%d.5", i, i%10)
		}), nil, oneQuantity)
		target := set.Encoding.Targets[0]
		if largest := target.Value(slices.Max(set.Targets)); (largest > 49990) != c.stays || (target.Knee > 0) != (c.step > 0) {
			t.Errorf("%s: the largest target is %v, and the knee %v", name, largest, target.Knee)
		}
	}
}
