package arrays

import (
	"kiln/runtime/data"
)

// Memory bounds what Read holds for a file.
func Memory(content []byte, e *data.Encoding, limits data.Limits) int64 {
	const (
		inflaterBytes = 128 << 10
		mostInflation = 1032 // that the deflate format allows
		copies        = 3    // one as it grows, or one in each order of axes
	)
	size, unpacked := int64(len(content)), uint64(0)
	if hasMagic(content, gzipMagic) {
		unpacked = mostInflation * uint64(size)
	} else if hasMagic(content, zipMagic) {
		size *= 2 // for the list of its files
		if z, err := parseNpz(content); err == nil {
			for _, file := range z.files {
				unpacked = max(unpacked, file.UncompressedSize64)
			}
		}
	}
	return inflaterBytes + 4*int64(e.Size()) + copies*(size+int64(max(len(e.Inputs), 1))*int64(min(unpacked, uint64(limits.OrDefault().Bytes))))
}
