package source

import (
	"cmp"
	"slices"

	"kiln/runtime/data"
	"kiln/runtime/data/folders"
	"kiln/runtime/data/images"
	"kiln/runtime/data/recordings"
	"kiln/runtime/data/tables"
)

// media lists the kinds of file that hold one sample each.
var media = []*folders.Medium{images.Files, recordings.Files}

// MediumOf returns the medium of a kind of data, or nil.
func MediumOf(kind data.Kind) *folders.Medium {
	if i := slices.IndexFunc(media, func(m *folders.Medium) bool { return m.Kind == kind }); i >= 0 {
		return media[i]
	}
	return nil
}

// mediumIn returns the medium that most of a folder's files are named for: a cover picture does not count among sounds.
func mediumIn(folder string) *folders.Medium {
	files, _ := folders.Walk(folder) // listing it reports the error
	count := func(m *folders.Medium) int { return len(files) - len(slices.DeleteFunc(slices.Clone(files), m.Names)) }
	return slices.MaxFunc(media, func(a, b *folders.Medium) int { return cmp.Compare(count(a), count(b)) })
}

// Resolve returns the table of labels in a folder that has one in place of a folder for each class, and otherwise the path.
func Resolve(path string) string {
	table := &tables.File{Path: folders.TableIn(path)}
	defer table.Close()
	if table.Path == "" {
		return path
	}
	if l, err := mediumIn(path).List(path, data.Training, nil); err == nil && len(l.Classes) > 1 {
		return path
	}
	if listed, _ := FindListed(table, data.Options{}); listed == nil { // the folder's own fault is the one to report
		return path
	}
	return table.Path
}
