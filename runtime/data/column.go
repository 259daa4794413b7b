package data

import (
	"fmt"
	"math"
	"strings"
)

// Table is how the columns of a table become inputs.
type Table struct {
	Columns []Column `json:"columns"` // those that the network reads, in the order of its inputs
	Targets []string `json:"targets"`
	Names   []string `json:"names"`             // every column of the training file, in its order
	Header  bool     `json:"header"`            // the training file named them; otherwise they are column1, column2, ...
	Decimal string   `json:"decimal,omitempty"` // the training file's, if it showed one
}

// ColumnKind says how a column is read.
type ColumnKind string

// The kinds of column.
const (
	Number          ColumnKind = "number"            // one input; a missing cell counts as the mean
	NumberOrMissing ColumnKind = "number_or_missing" // and a second input that is 1 if the cell is missing
	Category        ColumnKind = "category"          // an input for each value; all are 0 for any other
	Ignored         ColumnKind = "ignore"
)

// Column is one column of a table. A spec gives the first three fields, and
// training fits the rest.
type Column struct {
	Name  string     `json:"name"`
	Kind  ColumnKind `json:"kind"`
	Slots int        `json:"slots,omitempty"` // category: how many values get an input

	Values []string `json:"values,omitempty"` // category: commonest first, as CategoryKey gives them
	Mean   float64  `json:"mean,omitempty"`
	Offset float64  `json:"offset,omitempty"` // the input is (number - Offset) * Factor
	Factor float64  `json:"factor,omitempty"`
}

// Width returns the number of inputs that the column fills.
func (c *Column) Width() int {
	switch c.Kind {
	case Number:
		return 1
	case NumberOrMissing:
		return 2
	case Category:
		return c.Slots
	}
	return 0
}

// Width returns the number of inputs that the columns fill.
func Width(columns []Column) int {
	width := 0
	for i := range columns {
		width += columns[i].Width()
	}
	return width
}

// CategoryKey returns the form in which names and categories are compared:
// letter case, spacing and a final full stop do not count.
func CategoryKey(text string) string {
	return strings.TrimSuffix(strings.ToLower(strings.Join(strings.Fields(text), " ")), ".")
}

// Encode fills the column's inputs, at the start of dst, and returns the rest.
// The value is a number, or a category's index in Values; NaN is a missing
// number or an unknown category.
func (c *Column) Encode(dst []float32, value float64) []float32 {
	missing := math.IsNaN(value)
	if c.Kind == Category {
		clear(dst[:c.Slots])
		if !missing {
			dst[int(value)] = 1
		}
		return dst[c.Slots:]
	}
	var flag float32
	if missing {
		value, flag = c.Mean, 1
	}
	dst[0] = float32((value - c.Offset) * c.Factor)
	if c.Kind == Number {
		return dst[1:]
	}
	dst[1] = flag
	return dst[2:]
}

func (t *Table) check(inputs int) error {
	for _, c := range t.Columns {
		if c.Width() < 1 || c.Width() > inputs || len(c.Values) > c.Slots {
			return fmt.Errorf("column %q is damaged", c.Name)
		}
	}
	if width := Width(t.Columns); width != inputs {
		return fmt.Errorf("the columns fill %d inputs, not %d", width, inputs)
	}
	return nil
}
