package output

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
)

const sealStart = "# kiln replaces this file only while it is unedited: "

// Seal ends a spec with a comment by which CheckUnedited knows it.
func Seal(text []byte) []byte {
	return fmt.Appendf(bytes.Clone(text), "\n%s%.12s\n", sealStart, digest(text))
}

// CheckUnedited refuses to have a file replaced, unless it is empty or still as Seal left it.
func CheckUnedited(path string) error {
	content, err := readHead(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(content) == 0 {
		return nil
	}
	if err != nil {
		return err
	}
	content = bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")) // Git may have given it Windows's line ends
	if text, _, found := bytes.Cut(content, []byte("\n"+sealStart)); found && bytes.Equal(Seal(text), content) {
		return nil
	}
	return fmt.Errorf("%s: kiln did not write this, or it has been edited since; give the output another name, or remove the file", path)
}
