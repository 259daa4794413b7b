// Package xlsx lets a program read Excel's workbooks.
package xlsx

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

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
	b, err := openWorkbook(content, w.Limit)
	if err != nil {
		return fmt.Errorf("unreadable workbook: %w", err)
	}
	defer func() { _ = b.Close() }()
	isChosen := func(name string) bool { return strings.EqualFold(name, w.Sheet) }
	if w.Sheet != "" && !slices.ContainsFunc(b.GetSheetList(), isChosen) {
		return fmt.Errorf("there is no such sheet, only %s", data.List(b.GetSheetList()))
	}
	for _, sheet := range b.WorkBook.Sheets.Sheet {
		if visible, _ := b.GetSheetVisible(sheet.Name); isChosen(sheet.Name) || w.Sheet == "" && visible {
			if err := b.writeSheet(w, sheet.Name, b.part(b.targets[sheet.ID])); err != nil {
				return fmt.Errorf("sheet %q: %w", sheet.Name, err)
			}
		}
	}
	return nil
}

// workbook is an open file.
type workbook struct {
	*excelize.File
	targets  map[string]string // the parts that hold the sheets, by their ids
	looks    map[int]look      // by style
	from1904 bool
	stale    bool // its writer could not calculate, and asks whoever opens it to
}

func openWorkbook(content []byte, limit int64) (*workbook, error) {
	file, err := excelize.OpenReader(bytes.NewReader(content), excelize.Options{RawCellValue: true, UnzipSizeLimit: limit, UnzipXMLSizeLimit: limit})
	if err != nil {
		return nil, err
	}
	b := &workbook{File: file, targets: map[string]string{}, looks: map[int]look{}}
	var links struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:",attr"`
		}
	}
	if xml.Unmarshal(b.part("_rels/workbook.xml.rels"), &links) != nil || len(file.GetSheetList()) == 0 {
		return nil, errors.New("it has no sheets in the .xlsx format; save it as that")
	}
	for _, link := range links.Relationship {
		b.targets[link.ID] = link.Target
	}
	b.from1904 = file.WorkBook.WorkbookPr != nil && file.WorkBook.WorkbookPr.Date1904
	calculation := file.WorkBook.CalcPr
	b.stale = calculation != nil && calculation.FullCalcOnLoad != nil && *calculation.FullCalcOnLoad
	return b, nil
}

// part returns a member of the archive, by a path that is absolute or starts at the workbook's folder.
func (b *workbook) part(target string) []byte {
	if target = strings.ReplaceAll(target, `\`, "/"); !path.IsAbs(target) {
		target = path.Join("/xl", target)
	}
	member, _ := b.Pkg.Load(target[1:])
	content, _ := member.([]byte)
	return content
}

func (b *workbook) writeSheet(w *sheets.Writer, name string, part []byte) error {
	m, err := readMarkup(part, w)
	if err != nil {
		return err
	}
	rows, err := b.Rows(name)
	if err != nil {
		return err
	}
	w.Begin(name, true)
	for line := 1; line <= len(m.rows) && rows.Next(); line++ {
		values, err := rows.Columns()
		if err != nil {
			return fmt.Errorf("row %d: %w", line, err)
		}
		cells, err := b.cellsOf(values, m, line)
		if err != nil {
			w.Fail(err)
		}
		for column, cell := range m.merges.fill(cells, line) {
			w.Add(column, cell)
		}
		if err := w.End(line); err != nil {
			return err
		}
	}
	return rows.Close()
}

func (b *workbook) cellsOf(values []string, sheet *markup, line int) ([]sheets.Cell, error) {
	cells := make([]sheets.Cell, len(values))
	for _, m := range sheet.rows[line-1] {
		if int(m.column) >= len(values) {
			continue
		}
		switch value := values[m.column]; {
		case m.total:
			return nil, fmt.Errorf("the formula in %s sums up its column, so this looks like a row of totals; remove it", m.name(line))
		case m.formula && (value == "" && m.kind != text || value == "0" && b.stale && !sheet.calculated): // as programs that cannot calculate leave it
			return nil, fmt.Errorf("the formula in %s was never calculated; open the workbook, recalculate it and save it", m.name(line))
		default:
			cells[m.column] = b.cell(value, m)
		}
	}
	return cells, nil
}
