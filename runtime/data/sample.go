package data

// Sample is one input to predict, or the reason why it cannot be read.
type Sample struct {
	Name    string    // where it came from: a file, a line or an index
	Values  []float32 // encoded for the network
	Size    int       // the place among the encoding's Sizes of the one that it has
	Unusual []string  // a table's columns in which it is unlike the training rows
	Err     error
}
