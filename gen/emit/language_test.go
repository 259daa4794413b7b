package emit

import "testing"

func TestFilesStateTheirLanguage(t *testing.T) {
	const top = marker + ". DO NOT EDIT.\n\n"
	for source, want := range map[string]string{
		"package a\n":                               "//go:build go1.26\n\npackage a\n",
		"// Package a is small.\npackage a\n":       "//go:build go1.26\n\n// Package a is small.\npackage a\n",
		"//go:build linux || darwin\n\npackage a\n": "//go:build go1.26 && (linux || darwin)\n\npackage a\n",
	} {
		if got, err := withLanguage([]byte(top + source)); err != nil || string(got) != top+want {
			t.Errorf("got %q, %v; want %q", got, err, top+want)
		}
	}
}
