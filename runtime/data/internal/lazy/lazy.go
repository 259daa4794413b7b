// Package lazy puts off work that would otherwise slow every binary's start.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that compiles the expression when first called.
func Regexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
