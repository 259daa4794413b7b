//go:build !wasm

package spool

import (
	"fmt"
	"os"

	"github.com/edsrzf/mmap-go"
)

func mapFile(file *os.File) (*Spool, error) {
	mapped, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return nil, fmt.Errorf("mapping %s: %w", file.Name(), err)
	}
	return &Spool{Bytes: mapped, release: mapped.Unmap}, nil
}
