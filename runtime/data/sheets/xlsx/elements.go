package xlsx

import (
	"bytes"
	stdxml "encoding/xml"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"unicode/utf16"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/xml"

	"kiln/runtime/data/internal/lazy"
)

// elements walks through XML without allocating, several times as fast as encoding/xml.
// Names have no prefixes. After a fault it finds nothing more.
type elements struct {
	lexer      *xml.Lexer
	depth      int
	name       []byte // of the element that started last
	attributes []attribute
	isVoid     bool // that element has no end tag, and is still counted in depth
	err        error
}

type attribute struct{ name, value []byte }

// elementsOf starts inside a part's outermost element.
func elementsOf(part []byte) *elements {
	e := &elements{lexer: xml.NewLexer(parse.NewInputBytes(part))}
	e.child(0)
	return e
}

// children yields the name of each element directly inside the current one, passing over whatever is left unread.
func (e *elements) children() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for depth := e.depth; e.child(depth); {
			if !yield(e.name) {
				return
			}
		}
	}
}

// each calls visit at those children that have a name.
func (e *elements) each(name string, visit func()) {
	for child := range e.children() {
		if string(child) == name {
			visit()
		}
	}
}

func (e *elements) child(parent int) bool {
	for e.depth >= parent && e.err == nil {
		if e.next() == xml.StartTagToken && e.depth == parent+1 {
			return true
		}
	}
	return false
}

func (e *elements) next() xml.TokenType {
	token := xml.EndTagToken
	if !e.isVoid {
		token, _ = e.lexer.Next()
	}
	switch token {
	case xml.StartTagToken:
		e.depth, e.name, e.attributes = e.depth+1, localName(e.lexer.Text()), e.attributes[:0]
		inner, _ := e.lexer.Next()
		for ; inner == xml.AttributeToken; inner, _ = e.lexer.Next() {
			if value := e.lexer.AttrVal(); len(value) >= len(`""`) {
				e.attributes = append(e.attributes, attribute{localName(e.lexer.Text()), value[1 : len(value)-1]})
			}
		}
		e.isVoid = inner == xml.StartTagCloseVoidToken
	case xml.EndTagToken:
		e.depth, e.isVoid = e.depth-1, false
	case xml.ErrorToken:
		e.fail(errors.New("it is cut short"))
	}
	return token
}

func localName(name []byte) []byte { return name[bytes.LastIndexByte(name, ':')+1:] }

func (e *elements) fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

// attribute returns the current element's, or nil. It must be called before the element's content is read.
func (e *elements) attribute(name string) []byte {
	for _, a := range e.attributes {
		if string(a.name) == name {
			return e.unescape(a.value)
		}
	}
	return nil
}

// whole returns an attribute that is a whole number, or 0.
func (e *elements) whole(name string) int {
	written := e.attribute(name)
	if written == nil {
		return 0
	}
	number, _ := strconv.Atoi(string(written))
	return number
}

func isTrue(written []byte) bool { return string(written) == "1" || string(written) == "true" }

// appendText reads the current element to its end.
func (e *elements) appendText(text []byte) []byte {
	for depth := e.depth; e.depth >= depth && e.err == nil; {
		switch e.next() {
		case xml.TextToken:
			text = append(text, e.unescape(e.lexer.Text())...)
		case xml.CDATAToken:
			text = append(text, e.lexer.Text()...)
		}
	}
	return text
}

// appendRichText joins the runs of a string, without the guide to its pronunciation.
func (e *elements) appendRichText(text []byte) []byte {
	for name := range e.children() {
		switch string(name) {
		case "t":
			text = e.appendText(text)
		case "r":
			e.each("t", func() { text = e.appendText(text) })
		}
	}
	return text
}

func (e *elements) unescape(text []byte) []byte {
	for _, c := range text {
		if c == '&' || c == '\r' {
			token, err := stdxml.NewDecoder(bytes.NewReader(text)).RawToken()
			if err != nil {
				e.fail(fmt.Errorf("the text %.40q is not XML", text))
			}
			text, _ = token.(stdxml.CharData)
			break
		}
	}
	return text
}

var codeUnits = lazy.Regexp(`(_x[[:xdigit:]]{4}_)+`)

// stringOf undoes the escapes with which a workbook holds what XML cannot, as _x000D_ for a carriage return.
func stringOf(text []byte) string {
	if !bytes.Contains(text, []byte("_x")) {
		return string(text)
	}
	return codeUnits().ReplaceAllStringFunc(string(text), func(run string) string {
		var units []uint16
		for ; run != ""; run = run[len("_x0000_"):] {
			unit, _ := strconv.ParseUint(run[2:6], 16, 16) // the pattern has checked it
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})
}
