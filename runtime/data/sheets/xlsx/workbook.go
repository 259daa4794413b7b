package xlsx

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
)

// workbook is what a file says about all its sheets.
type workbook struct {
	parts    map[string]*zip.File // by partKey
	sheets   []listedSheet
	strings  []string // that cells share
	looks    []look   // by style
	from1904 bool
	stale    bool // its writer could not calculate, and asks whoever opens it to
}

type listedSheet struct {
	name, part string
	visible    bool
}

// link leads from one part to another.
type link struct{ id, kind, part string }

func openWorkbook(content []byte) (*workbook, error) {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // no member becomes a file
		return nil, err
	}
	b := &workbook{parts: map[string]*zip.File{}}
	for _, member := range archive.File {
		b.parts[partKey("/", member.Name)] = member
	}
	links, err := b.linksOf("/")
	if err != nil {
		return nil, err
	}
	main := partOfKind(links, "officeDocument", "/xl/workbook.xml")
	if links, err = b.linksOf(main); err != nil {
		return nil, err
	}
	if path.Ext(main) == ".xml" {
		err = b.read(main, func(e *elements) { b.readSettings(e, links) })
	}
	if err != nil || b.sheets == nil {
		return nil, cmp.Or(err, errors.New("it has no sheets in the .xlsx format; save it as that"))
	}
	return b, errors.Join(
		b.read(partOfKind(links, "styles", "/xl/styles.xml"), b.readStyles),
		b.read(partOfKind(links, "sharedStrings", "/xl/sharedstrings.xml"), b.readStrings))
}

// partKey makes a name absolute. Writers differ in case and in slashes, even within a file.
func partKey(folder, name string) string {
	if name = strings.ToLower(strings.ReplaceAll(name, `\`, "/")); path.IsAbs(name) {
		return name
	}
	return path.Join(folder, name)
}

func partOfKind(links []link, kind, usual string) string {
	if i := slices.IndexFunc(links, func(l link) bool { return l.kind == kind }); i >= 0 {
		return links[i].part
	}
	return usual
}

// unpack returns a part, or nil if there is none. It gives each once, so that the archive's directory bounds the work.
func (b *workbook) unpack(part string) ([]byte, error) {
	member := b.parts[part]
	if member == nil {
		return nil, nil
	}
	delete(b.parts, part)
	r, err := member.Open()
	if err != nil {
		return nil, err
	}
	content := bytes.NewBuffer(make([]byte, 0, member.UncompressedSize64+bytes.MinRead)) // so that it never grows
	_, err = io.Copy(content, r)
	return content.Bytes(), errors.Join(err, r.Close())
}

// read passes over a part that the file lacks.
func (b *workbook) read(part string, use func(*elements)) error {
	content, err := b.unpack(part)
	if err == nil && len(content) > 0 {
		e := elementsOf(content)
		use(e)
		err = e.err
	}
	if err != nil {
		return fmt.Errorf("%s: %w", part[1:], err)
	}
	return nil
}

func (b *workbook) linksOf(part string) (links []link, err error) {
	folder, name := path.Split(part)
	err = b.read(path.Join(folder, "_rels", name+".rels"), func(e *elements) {
		e.each("Relationship", func() {
			links = append(links, link{string(e.attribute("Id")), path.Base(string(e.attribute("Type"))), partKey(folder, string(e.attribute("Target")))})
		})
	})
	return links, err
}

func (b *workbook) readSettings(e *elements, links []link) {
	parts := map[string]string{}
	for _, l := range links {
		parts[l.id] = l.part
	}
	for name := range e.children() {
		switch string(name) {
		case "workbookPr":
			b.from1904 = isTrue(e.attribute("date1904"))
		case "calcPr":
			b.stale = isTrue(e.attribute("fullCalcOnLoad"))
		case "sheets":
			e.each("sheet", func() {
				state := string(e.attribute("state"))
				b.sheets = append(b.sheets, listedSheet{stringOf(e.attribute("name")), parts[string(e.attribute("id"))], state == "" || state == "visible"})
			})
		}
	}
}

func (b *workbook) readStrings(e *elements) {
	var text []byte
	e.each("si", func() {
		text = e.appendRichText(text[:0])
		b.strings = append(b.strings, stringOf(text))
	})
}
