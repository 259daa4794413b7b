package tables

import (
	"bytes"

	"kiln/runtime/data"
)

// Memory bounds what Read holds for a file: its head, which is cut into cells
// in several ways, its longest row, and a copy to read twice.
func Memory(content []byte, e *data.Encoding) int64 {
	const bufferBytes, perHead, perRow, perValue, perCopied = 64 << 10, 16, 128, 256, 3
	longest := 0
	for line := range bytes.FieldsFuncSeq(content, func(r rune) bool { return r == '\n' || r == '\r' }) {
		longest = max(longest, len(line))
	}
	return bufferBytes + perCopied*int64(len(content)) + perHead*int64(min(len(content), headSize)) + perRow*int64(longest) + perValue*int64(e.Size())
}
