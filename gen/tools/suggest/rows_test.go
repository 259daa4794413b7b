package suggest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"kiln/runtime/data"
	"kiln/runtime/data/datatest"
)

func generated(t *testing.T, rows int, header string, row func(i int, random *rand.Rand) []any) string {
	text, random := header+"\n", rand.New(rand.NewPCG(1, 1))
	for i := range rows {
		var cells []string
		for _, cell := range row(i, random) {
			cells = append(cells, fmt.Sprint(cell))
		}
		text += strings.Join(cells, ",") + "\n"
	}
	return datatest.File(t, "t.csv", text)
}

func TestColumnsThatGiveTheTargetAwayAreNamed(t *testing.T) {
	for want, row := range map[string]func(i int, random *rand.Rand) []any{
		"a b": func(_ int, r *rand.Rand) []any {
			a, b := r.IntN(300), r.IntN(900)
			return []any{a, b, r.Float64(), a + b}
		},
		"b": func(i int, r *rand.Rand) []any {
			return []any{r.Float64(), []string{"no", "yes"}[i%3/2], i % 2, i % 3 / 2}
		},
		"c": func(_ int, r *rand.Rand) []any { c := r.Float64(); return []any{r.Float64(), r.IntN(3), c, c > 0.7} },
		"a": func(_ int, r *rand.Rand) []any {
			a := r.Float64()
			return []any{a, r.IntN(3), r.Float64(), math.Exp(2 * a)}
		},
		// The rows are sorted by their class, and a column is a good clue.
		"": func(i int, r *rand.Rand) []any {
			return []any{r.NormFloat64() + float64(i/100*3), "x", r.IntN(2), i / 100}
		},
	} {
		s, err := Spec(Request{Path: generated(t, 200, "a,b,c,y", row)})
		if err != nil {
			t.Fatal(err)
		}
		var named []string
		for _, match := range regexp.MustCompile(`column "(.)" gives the target away`).FindAllStringSubmatch(strings.Join(s.Notes, "\n"), -1) {
			named = append(named, match[1])
		}
		if !slices.Equal(named, strings.Fields(want)) {
			t.Errorf("want %q in %q", want, s.Notes)
		}
	}
}

func TestADateThatOnlyOneClassHasGivesItAway(t *testing.T) {
	s, err := Spec(Request{Path: generated(t, 200, "x,churn_date,churned", func(i int, r *rand.Rand) []any {
		if i%4 > 0 {
			return []any{r.Float64(), "", false}
		}
		return []any{r.Float64(), fmt.Sprintf("2021-03-%02d", 1+r.IntN(28)), true}
	})})
	if err != nil || !strings.Contains(strings.Join(s.Notes, ""), `"churn_date" gives the target away`) {
		t.Errorf("%+v (%v)", s, err)
	}
}

func TestRowsInOrderOfTimeAreValidatedOnTheLatest(t *testing.T) {
	for name, c := range map[string]struct {
		day  func(i int) int
		want string
	}{
		"oldest first":   {func(i int) int { return i / 3 }, "last"},
		"newest first":   {func(i int) int { return -i }, "first"},
		"shuffled":       {func(i int) int { return i * 149 % 300 }, ""},
		"several series": {func(i int) int { return i % 100 }, "lastwhen"},
		"stragglers":     {func(i int) int { return i - i%100/99*5 }, "last"},
	} {
		path := generated(t, 300, "when,x,y", func(i int, r *rand.Rand) []any {
			return []any{time.Date(2020, 1, c.day(i), 0, 0, 0, 0, time.UTC).Format(time.DateOnly), r.Float64(), r.Float64()}
		})
		if net, text := suggested(t, Request{Path: path}); net.Train.HoldOut+net.Train.OrderBy != c.want || net.Train.Folds == 0 {
			t.Errorf("%s: want %q in\n%s", name, c.want, text)
		}
		want := strings.Replace(c.want, "lastwhen", "", 1) // training cannot sort by a column that it does not read
		if net, text := suggested(t, Request{Path: path, Columns: []data.Column{{Name: "when", Kind: data.Ignored}}}); net.Train.HoldOut+net.Train.OrderBy != want {
			t.Errorf("%s, ignored: want %q in\n%s", name, want, text)
		}
	}
}

func TestADateOfAnyNameDoesNotGiveASmoothSeriesAway(t *testing.T) {
	s, err := Spec(Request{Path: generated(t, 200, "fecha,x,y", func(i int, r *rand.Rand) []any {
		return []any{time.Date(2001, time.Month(i), 1, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), r.Float64(), math.Sin(float64(i) / 30)}
	})})
	if err != nil || strings.Contains(strings.Join(s.Notes, ""), "gives the target away") {
		t.Errorf("%+v (%v)", s, err)
	}
}

func TestSentencesThatEachRepeatAFewTimesAreText(t *testing.T) {
	path := generated(t, 300, "tweet,x,y", func(i int, r *rand.Rand) []any {
		return []any{fmt.Sprint("it was about number ", i%100), r.Float64(), r.Float64()}
	})
	if _, text := suggested(t, Request{Path: path}); !strings.Contains(text, "tweet: {text:") {
		t.Errorf("want a text in\n%s", text)
	}
}

func TestEveryKindOfColumnIsRead(t *testing.T) {
	path := generated(t, 900, "when,note,shop,x,secret,price", func(i int, r *rand.Rand) []any {
		return []any{fmt.Sprintf("%d/3/2021 %d:30", 1+r.IntN(28), r.IntN(24)), fmt.Sprint("it was number ", i), fmt.Sprint("s", i%150), r.Float64(), r.Float64(), r.ExpFloat64()}
	})
	net, text := suggested(t, Request{Path: path, Columns: []data.Column{{Name: "secret", Kind: data.Ignored}}})
	for _, want := range []string{"when: {date: {order: dmy, clock: true", "note: {text:", "shop: {category: {values: 150, index: true}}", "x: {number: {ramps:", "secret: ignore", "softplus"} {
		if !strings.Contains(text, want) || net.Ensemble == 0 {
			t.Errorf("want %q in\n%s", want, text)
		}
	}
}
