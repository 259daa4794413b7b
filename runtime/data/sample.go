package data

// Sample is one input to predict, or the reason why it cannot be read.
type Sample struct {
	Name    string    // where it came from: a file, a line or an index
	Values  []float32 // encoded for the network
	Size    int       // the place among the encoding's Sizes of the one that it has
	Unusual []string  // a table's columns in which it is unlike the training rows, or what a sound lacks
	Kept    *Cells    // nil unless some were asked for
	Err     error

	Truncated bool // a text was longer than the network takes
}

// Keep says which of a table's columns go with each row's answer.
type Keep struct {
	Columns []string
	All     bool
}

// Any reports whether some column is kept.
func (k Keep) Any() bool { return k.All || len(k.Columns) > 0 }

// Cells is the kept cells of a row, under their columns' names.
type Cells struct{ Names, Cells []string }
