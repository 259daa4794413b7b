package emit

import (
	"bytes"
	"errors"
	"fmt"
	"go/build/constraint"
	"go/version"
	"regexp"
	"slices"
)

// buildLine matches a file's build constraint, or else the start of its package's comment or clause.
var buildLine = regexp.MustCompile(`(?m)^//go:build .*\n\n|^(?://.*\n)*package `)

// withLanguage constrains a Go file to the release that it is written for. The
// compiler then reads it as that language, whatever the go line of the user's module says.
func withLanguage(source []byte) ([]byte, error) {
	at := buildLine.FindIndex(source)
	if at == nil {
		return nil, errors.New("there is no package clause")
	}
	var wanted constraint.Expr = &constraint.TagExpr{Tag: version.Lang("go" + goVersion)}
	rest := source[at[0]:]
	if line := string(bytes.TrimSpace(source[at[0]:at[1]])); constraint.IsGoBuild(line) {
		own, err := constraint.Parse(line)
		if err != nil {
			return nil, err
		}
		wanted, rest = &constraint.AndExpr{X: wanted, Y: own}, source[at[1]:]
	}
	return slices.Concat(source[:at[0]], fmt.Appendf(nil, "//go:build %s\n\n", wanted), rest), nil
}
