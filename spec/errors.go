package spec

import (
	"fmt"
	"strings"
)

func (p Position) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// Error is one fault in a spec.
type Error struct {
	Position Position
	Message  string   // the cause, and a likely fix
	Notes    []string // for a fault inside a block: how it was reached
}

func (e Error) Error() string {
	return strings.Join(append([]string{e.Position.String() + ": " + e.Message}, e.Notes...), "\n\t")
}

// Errors holds every fault of a spec, in the order of the file.
type Errors []Error

func (e Errors) Error() string {
	lines := make([]string, len(e))
	for i, fault := range e {
		lines[i] = fault.Error()
	}
	return strings.Join(lines, "\n")
}

// String writes a shape as a spec does.
func (s Shape) String() string { return strings.ReplaceAll(fmt.Sprint([]int(s)), " ", ", ") }

// quote returns a user's text in quotes, cut short if it is long.
func quote(text string) string {
	if letters := []rune(text); len(letters) > 60 {
		text = string(letters[:57]) + "..."
	}
	return fmt.Sprintf("%q", text)
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
