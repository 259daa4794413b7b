package weights

import (
	"fmt"
	"os"
)

// Embedded is Borrow for a file that is part of the program and never changes, so that the system can take its pages back.
func Embedded(raw []byte) (*File, error) {
	file, err := Borrow(raw)
	if err != nil || len(raw) < worthReleasing || !isFileBacked(raw) {
		return file, err
	}
	for name, tensor := range file.Tensors {
		tensor.mapped = raw
		file.Tensors[name] = tensor
	}
	return file, nil
}

// Map is Embedded for the file at path, which must not be written to while the tensors are in use.
// They are read-only, and last as long as the process.
func Map(path string) (*File, error) {
	if info, err := os.Stat(path); err != nil || info.Size() < worthReleasing { // as a pipe's is
		return Read(path)
	}
	raw, err := mapFile(path)
	if err != nil {
		return nil, err
	}
	file, err := Embedded(raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

// worthReleasing is the size of a file, in bytes, from which its pages are a large part of a process.
const worthReleasing = 1 << 20

// release says that some of the tensor's bytes will not be read again soon. They stay as they are.
func (t Tensor) release(read []byte) {
	const neighbours = 2 << 20 // the most that the system brings in with one page
	if start := addressOf(read) - addressOf(t.mapped); start < uintptr(len(t.mapped)) {
		dropPages(t.mapped[max(0, int(start)-neighbours):min(int(start)+len(read)+neighbours, len(t.mapped))])
	}
}
