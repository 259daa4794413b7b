package emit

import (
	"math"
	"slices"
	"testing"

	"kiln/runtime/data"
)

func TestLiteral(t *testing.T) {
	for want, value := range map[string]any{
		`data.Options{Shape: []int{3}, Classes: []string{"a\"\n"}, Scale: new(false)}`: data.Options{Shape: []int{3}, Classes: []string{"a\"\n"}, Scale: new(false)},
		`[]data.Column{{Kind: "number", Mean: 1e-07}}`:                                 []data.Column{{Kind: data.Number, Mean: 1e-7}},
		`[]float32{0.1, -1 / *new(float32), 0 / *new(float32)}`:                        []float32{0.1, float32(math.Inf(-1)), float32(math.NaN())},
	} {
		if got := literal(value); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEveryColumnGetsAFieldOfItsOwn(t *testing.T) {
	var table data.Table
	for _, name := range []string{"bill length (mm)", "bill_length_mm", "2nd", "größe", "価格", "%"} {
		table.Columns = append(table.Columns, data.Column{Name: name})
	}
	var got []string
	for _, field := range fields(&table) {
		got = append(got, field.Name)
	}
	if want := []string{"BillLengthMm", "BillLengthMm_2", "Column2nd", "Größe", "Column価格", "Column"}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
