package source

import (
	"kiln/runtime/data"
	"kiln/runtime/data/arrays"
	"kiln/runtime/data/images"
	"kiln/runtime/data/tables"
)

// Memory bounds what Read holds at once for a file, without decoding it.
func Memory(content []byte, e *data.Encoding, limits data.Limits) int64 {
	switch head := content[:min(len(content), headSize)]; {
	case arrays.Matches(head):
		return arrays.Memory(content, e, limits)
	case e.Kind == data.Images || images.Matches(head):
		return images.Memory(content, e, limits)
	}
	return tables.Memory(content, e)
}
