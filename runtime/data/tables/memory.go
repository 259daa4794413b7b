package tables

import (
	"bytes"

	"kiln/runtime/data"
)

// Memory bounds what Read holds for a file: its head, which is cut into cells
// in several ways, and its longest row.
func Memory(content []byte, e *data.Encoding) int64 {
	const bufferBytes, perByte, perValue = 64 << 10, 96, 256
	longest := 0
	for line := range bytes.FieldsFuncSeq(content, func(r rune) bool { return r == '\n' || r == '\r' }) {
		longest = max(longest, len(line))
	}
	return bufferBytes + perByte*int64(max(min(len(content), headSize), longest)) + perValue*int64(e.Size())
}
