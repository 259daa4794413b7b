package tables

import (
	"io"
	"slices"
	"sync"

	"kiln/runtime/data/sheets"
)

// holder has the latest decoding of a file.
type holder struct {
	sync.Mutex // while the book is being read
	book       *sheets.Book
	names      []string // that were expected
}

// holders has a *holder for some paths.
var holders sync.Map

// Hold keeps the table at path, once it has been decoded, until release is called. Deciding
// what a table is takes several looks, and decoding takes far longer than a look.
func Hold(path string) (release func()) {
	h := new(holder)
	if _, isHeld := holders.LoadOrStore(path, h); isHeld {
		return func() {}
	}
	return func() {
		holders.Delete(path)
		h.Lock() // for good
		closeBook(h.book)
	}
}

// bookOf decodes a file, unless that is held.
func bookOf(r io.Reader, format sheets.Format, path string, request sheets.Request) (book *sheets.Book, release func(), err error) {
	found, _ := holders.Load(path)
	h, isHeld := found.(*holder)
	if !isHeld || !h.TryLock() {
		book, err = sheets.Read(r, format, request)
		return book, func() { closeBook(book) }, err
	}
	if h.book == nil || format == sheets.JSON && !slices.Equal(h.names, request.Names) {
		closeBook(h.book)
		h.names = slices.Clone(request.Names)
		if h.book, err = sheets.Read(r, format, request); err != nil {
			h.Unlock()
			return nil, nil, err
		}
	}
	return h.book, h.Unlock, nil
}

// closeBook ignores errors, because the book was only read.
func closeBook(book *sheets.Book) {
	if book != nil {
		_ = book.Close()
	}
}
