// Package xlsx lets a program read Excel's workbooks.
package xlsx

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"

	"kiln/runtime/data"
	"kiln/runtime/data/sheets"
)

func init() { sheets.Register(sheets.XLSX, decoder{}) }

type decoder struct{}

// Unpacked trusts the archive's directory, since a member that is longer than it says is an error.
func (decoder) Unpacked(content []byte) (size int64) {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return 0 // Decode reports it
	}
	for _, member := range archive.File {
		size += int64(min(member.UncompressedSize64, data.DefaultBytes))
	}
	return size
}

func (decoder) Decode(content []byte, w *sheets.Writer) error {
	b, err := openWorkbook(content)
	if err != nil {
		return fmt.Errorf("unreadable workbook: %w", err)
	}
	var names []string
	found := w.Sheet == ""
	for _, sheet := range b.sheets {
		if names = append(names, sheet.name); strings.EqualFold(sheet.name, w.Sheet) || w.Sheet == "" && sheet.visible {
			found = true
			if err := b.writeSheet(w, sheet); err != nil {
				return fmt.Errorf("sheet %q: %w", sheet.name, err)
			}
		}
	}
	if !found {
		return fmt.Errorf("there is no such sheet, only %s", data.List(names))
	}
	return nil
}
