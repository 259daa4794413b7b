package source

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"kiln/runtime/data"
	"kiln/runtime/data/folders"
	"kiln/runtime/data/internal/lazy"
	"kiln/runtime/data/sheets"
	"kiln/runtime/data/tables"
)

// Listed is a table whose rows stand for pictures or sounds.
type Listed struct {
	Medium *folders.Medium
	Column string // that names them
	Header *bool  // as in the options, unless the first row shows that there is none

	table  *tables.File
	finder *folders.Finder
}

// FindListed returns how a table lists files, or nil if it does not. That is in the options'
// column, or else in one whose first cells are mostly different, and name files near the table.
func FindListed(table *tables.File, o data.Options) (*Listed, error) {
	head, err := table.Head(o)
	if err != nil {
		return nil, err
	}
	file, _ := sheets.SplitPath(table.Path)
	var lost error
	for _, medium := range media {
		if o.Header == nil && slices.ContainsFunc(head.Names, medium.Names) {
			o.Header = new(false)
			return FindListed(table, o)
		}
		l := &Listed{Medium: medium, Header: o.Header, table: table, finder: medium.NewFinder(file)}
		for i, cells := range head.Columns {
			l.Column = head.Names[i]
			named := mostly(cells, medium.Names)
			if o.Files != "" && !l.Is(o.Files) || o.Files == "" && !named && !mayName(head, i) {
				continue
			}
			// Which of two namesakes is meant is left to the whole table.
			if found, doubt := l.finder.Find(cells); doubt != nil && (named || o.Files != "") || mostly(found, func(file string) bool { return file != "" }) {
				return l, nil
			}
			if len(cells) > 0 && (named && len(head.Names) <= 2 || o.Files != "") {
				lost = fmt.Errorf("%s: column %q names files such as %.60q, but most are not in the table's folder or below it", table.Path, l.Column, cells[0])
			}
		}
	}
	if lost == nil && o.Files != "" {
		o.Files = "" // a test table may call it otherwise
		return FindListed(table, o)
	}
	return nil, lost
}

func mostly(cells []string, test func(string) bool) bool {
	return len(cells) > 0 && 2*len(slices.DeleteFunc(slices.Clone(cells), test)) <= len(cells)
}

// Is reports whether the column of files has a name.
func (l *Listed) Is(name string) bool { return strings.EqualFold(name, l.Column) }

var namesFiles = lazy.Regexp(`(?i)image|img|picture|photo|file|path|fname|audio|sound|clip|wav`)

// mayName reports whether a column could hold the names of files without their extensions.
// Numbers such as 1, 2, 3 may match some files by chance, so in a wide table its name must suggest that too.
func mayName(head tables.Head, column int) bool {
	const narrow = 3
	cells := head.Columns[column]
	return (column == 0 && len(head.Names) <= narrow && len(head.Names) > 1 || namesFiles().MatchString(head.Names[column])) && 2*distinct(cells) > len(cells)
}

func distinct(texts []string) int { return len(slices.Compact(slices.Sorted(slices.Values(texts)))) }

// Entries returns the table's rows, each with the path of its file for a name, or with an error.
func (l *Listed) Entries(o data.Options, keep data.Keep) ([]tables.Entry, error) {
	o.Files, o.Header = l.Column, l.Header
	entries, err := l.table.List(o, keep)
	if err != nil {
		return nil, err
	}
	return entries, l.locate(entries)
}

func (l *Listed) locate(entries []tables.Entry) error {
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name
	}
	files, err := l.finder.Find(names)
	if err != nil {
		return fmt.Errorf("%s: %w", l.table.Path, err)
	}
	for i := range entries {
		entry := &entries[i]
		if entry.Err == nil && files[i] == "" {
			entry.Err = fmt.Errorf("column %q: there is no file %.80q among the %s near the table", l.Column, entry.Name, l.Medium.Plural)
		}
		if entry.Name = files[i]; entry.Err != nil {
			entry.Name, entry.Err = entry.Place, fmt.Errorf("%s: %w", entry.Place, entry.Err)
		}
	}
	return nil
}

// Open returns the table's targets as a set without samples, and the file of each.
func (l *Listed) Open(e *data.Encoding, o data.Options) (*data.Set, []string, error) {
	o.Files, o.Header = l.Column, l.Header
	set, entries, err := l.table.OpenList(l.Medium.Kind, e, o)
	if err != nil {
		return nil, nil, err
	}
	if err := l.locate(entries); err != nil {
		return nil, nil, err
	}
	files, err := filesOf(entries)
	if repeats := len(files) - distinct(files); repeats > 0 {
		set.Notes = append(set.Notes, fmt.Sprintf("%s: %d rows name a file again, so validation may see files that training saw", l.table.Path, repeats))
	}
	return set, files, err
}

// filesOf returns the files of some entries, or an error that names the first few faulty ones.
func filesOf(entries []tables.Entry) ([]string, error) {
	const mostNamed = 5
	var files []string
	var faults []error
	for _, entry := range entries {
		if files = append(files, entry.Name); entry.Err != nil {
			faults = append(faults, entry.Err)
		}
	}
	if len(faults) > mostNamed {
		faults = append(faults[:mostNamed], fmt.Errorf("and %d more", len(faults)-mostNamed))
	}
	return files, errors.Join(faults...)
}

// ListedFor returns how a table lists a network's files, or nil. Its rows may also be the values themselves.
func ListedFor(table *tables.File, e *data.Encoding, o data.Options) (*Listed, error) {
	if o.Files == "" && (e.Table != nil || len(o.Columns) > 0 || !e.TakesImages() && !e.TakesSounds()) {
		return nil, nil
	}
	file, _ := sheets.SplitPath(table.Path)
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() { // a folder, or a pipe, which can be read only once
		return nil, nil
	}
	if kind, _ := KindOf(table.Path); kind != data.Tables || !isTableOrArray(file) && !isTextFile(file) {
		return nil, nil
	}
	if sheets.FormatAt(table.Path) == sheets.JSON && (o.Files == "" || holdsTensors(file, e)) {
		return nil, nil
	}
	listed, err := FindListed(table, o)
	if o.Files == "" && MediumOf(e.Kind) == nil && listed == nil {
		return nil, nil // reading it as values reports any fault
	}
	return listed, err
}

// holdsTensors reports whether a file of JSON starts with the name of an input.
func holdsTensors(path string, e *data.Encoding) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	head, _ := io.ReadAll(io.LimitReader(file, headSize)) // reading the file reports the error
	return namesInput(head, e)
}

func (l *Listed) load(e *data.Encoding, o data.Options) (*data.Set, error) {
	set, files, err := l.Open(e, o)
	if err != nil {
		return nil, err
	}
	return set, l.Medium.Load(set, files)
}
