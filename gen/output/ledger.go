package output

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
)

// LedgerFile is where a Folder lists what kiln wrote, as sha256sum would.
const LedgerFile = "kiln.sum"

const ledgerHeading = "# What kiln wrote here. It will not replace a file that has changed since."

// ledger holds the digests of what kiln wrote, by the file's name. While a file is being replaced it has several.
type ledger map[string][]string

func readLedger(path string) (ledger, error) {
	written := ledger{}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return written, nil
	}
	if err != nil {
		return nil, err
	}
	lines, ok := strings.CutPrefix(string(text), ledgerHeading)
	if !ok {
		return nil, fmt.Errorf("%s: kiln did not write this file, and needs its name; move it away, or choose another folder", path)
	}
	for line := range strings.Lines(lines) {
		if sum, name, ok := strings.Cut(strings.TrimSpace(line), "  "); ok {
			written[name] = append(written[name], sum)
		}
	}
	return written, nil
}

func (l ledger) add(name string, content []byte) {
	if sum := digest(content); !slices.Contains(l[name], sum) {
		l[name] = append(l[name], sum)
	}
}

// holds does not count it as an edit that Git gave a file Windows's line ends.
func (l ledger) holds(name string, content []byte) bool {
	return slices.Contains(l[name], digest(content)) ||
		slices.Contains(l[name], digest(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))))
}

func (l ledger) text() []byte {
	text := []byte(ledgerHeading + "\n")
	for _, name := range slices.Sorted(maps.Keys(l)) {
		for _, sum := range l[name] {
			text = fmt.Appendf(text, "%s  %s\n", sum, name)
		}
	}
	return text
}

func digest(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }
