package tables

import (
	"io"
	"os"
	"slices"

	"kiln/runtime/data/sheets"
)

// File is a table that is read several times, since deciding what it holds takes several looks.
// One whose cells have types is decoded at the first, which takes far longer than a look.
type File struct {
	Path string

	book  *sheets.Book
	names []string // that were expected when it was decoded
}

// Close releases what was decoded. Sets and surveys outlive it.
func (f *File) Close() {
	if f.book != nil {
		_ = f.book.Close() // it was only read
		f.book = nil
	}
}

func (f *File) scan(want expectation, use func(*scanner) error) error {
	name, _ := sheets.SplitPath(f.Path)
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	s, err := f.newScanner(file, want)
	if err != nil {
		return err
	}
	return use(s)
}

// decode fills the book. In JSON the expected names settle what is a row, so other names need another decoding.
func (f *File) decode(r io.Reader, format sheets.Format, request sheets.Request) (err error) {
	if f.book == nil || format == sheets.JSON && !slices.Equal(f.names, request.Names) {
		f.Close()
		f.names = slices.Clone(request.Names)
		f.book, err = sheets.Read(r, format, request)
	}
	return err
}
