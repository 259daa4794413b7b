package tables

import (
	"bytes"

	"kiln/runtime/data"
)

// Memory bounds what Read holds for a file: its head, which is cut into cells
// in several ways, its longest row, and a copy to read twice.
func Memory(content []byte, e *data.Encoding) int64 {
	const bufferBytes, perByte, perValue, perCopied = 64 << 10, 96, 256, 3
	longest := 0
	for line := range bytes.FieldsFuncSeq(content, func(r rune) bool { return r == '\n' || r == '\r' }) {
		longest = max(longest, len(line))
	}
	return bufferBytes + perCopied*int64(len(content)) + perByte*int64(max(min(len(content), headSize), longest)) + perValue*int64(e.Size())
}
