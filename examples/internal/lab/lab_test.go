package lab

import (
	"slices"
	"testing"
)

func TestResultsReplaceOnlyWhatIsBetweenTheMarks(t *testing.T) {
	got, err := replaceResults("idea\n"+openMark+"old\n"+closeMark+"\nmoral\n", "new")
	if want := "idea\n" + openMark + "\nnew\n\n" + closeMark + "\nmoral\n"; err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	if _, err := replaceResults("idea\n"+closeMark, "new"); err == nil {
		t.Error("a page without the first mark was accepted")
	}
}

func TestTable(t *testing.T) {
	table := NewTable("units | test")
	table.Row("%d | %s", 20, Percent([]float64{0.90, 0.92, 0.94}, 1))
	if got, want := table.String(), "| units | test |\n| --- | --- |\n| 20 | 92.0 ± 2.0% |\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestGridKeepsOrder(t *testing.T) {
	got := Grid([]int{10, 20}, 3, func(c, n int) int { return c + n })
	if want := [][]int{{10, 11, 12}, {20, 21, 22}}; !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v, want %v", got, want)
	}
}
