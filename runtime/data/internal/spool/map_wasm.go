package spool

import (
	"io"
	"math"
	"os"
)

// mapFile reads the file, since WebAssembly cannot map one.
func mapFile(file *os.File) (*Spool, error) {
	content, err := io.ReadAll(io.NewSectionReader(file, 0, math.MaxInt64))
	return &Spool{Bytes: content}, err
}
