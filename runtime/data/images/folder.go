package images

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kiln/runtime/data"
)

// Listing is the pictures of one part of a folder.
type Listing struct {
	Classes []string // the names of the folders that hold pictures
	Files   []string
	Labels  []int32  // for each file, an index of Classes
	Strays  []string // files that are not pictures
}

// partNames lists what the folder of each part may be called, best first.
var partNames = map[data.Part][]string{
	data.Training: {"train", "training"},
	data.Test:     {"test", "testing", "val", "valid", "validation"},
}

// pictureExtensions mark files that were meant as pictures: such a file is an
// error if it cannot be read, not a stray.
var pictureExtensions = strings.Fields(".png .jpg .jpeg .jfif .gif .bmp .tif .tiff .webp .heic .heif .avif .jxl")

// HasTest reports whether the folder has a test part.
func HasTest(folder string) bool { return partFolder(folder, data.Test) != "" }

// partFolder returns the folder of a part, or "". Only one that holds folders
// counts, since "train" can also be the name of a class.
func partFolder(folder string, part data.Part) string {
	_, folders, _ := list(folder) // List reports the error
	for _, name := range partNames[part] {
		for _, path := range folders {
			if strings.EqualFold(filepath.Base(path), name) {
				if _, classes, _ := list(path); len(classes) > 0 {
					return path
				}
			}
		}
	}
	return ""
}

// List finds the pictures in a folder that has a folder for each class, with or
// without train/ and test/ above them.
func List(folder string, part data.Part) (*Listing, error) {
	if inner := partFolder(folder, part); inner != "" {
		folder = inner
	}
	test := partFolder(folder, data.Test)
	loose, classes, err := list(folder)
	if err != nil {
		return nil, err
	}
	l := &Listing{Strays: loose}
	for _, class := range classes {
		if class == test {
			continue
		}
		files, err := Walk(class)
		if err != nil {
			return nil, err
		}
		before := len(l.Files)
		for _, file := range files {
			if IsPicture(file) {
				l.Files, l.Labels = append(l.Files, file), append(l.Labels, int32(len(l.Classes)))
			} else {
				l.Strays = append(l.Strays, file)
			}
		}
		if len(l.Files) > before {
			l.Classes = append(l.Classes, filepath.Base(class))
		}
	}
	if len(l.Files) == 0 {
		return nil, fmt.Errorf("%s: there are no classes; expected a folder of pictures for each class, or IDX files", folder)
	}
	return l, nil
}

// IsPicture reports whether a file is a picture, or is named like one.
func IsPicture(path string) bool {
	if slices.Contains(pictureExtensions, strings.ToLower(filepath.Ext(path))) {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	head, err := io.ReadAll(io.LimitReader(file, 64))
	return err == nil && Matches(head)
}

// Walk returns the files in and below a folder, in order, without hidden ones.
// It follows links, but enters no folder twice.
func Walk(folder string) ([]string, error) {
	var files []string
	seen := map[string]bool{}
	var visit func(string) error
	visit = func(folder string) error {
		real, err := filepath.EvalSymlinks(folder)
		if err != nil || seen[real] {
			return err
		}
		seen[real] = true
		found, folders, err := list(folder)
		files = append(files, found...)
		for i := 0; err == nil && i < len(folders); i++ {
			err = visit(folders[i])
		}
		return err
	}
	err := visit(folder)
	return files, err
}

// list returns a folder's visible files and folders.
func list(folder string) (files, folders []string, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if isHidden(entry.Name()) {
			continue
		}
		path, mode := filepath.Join(folder, entry.Name()), entry.Type()
		if mode&os.ModeSymlink != 0 {
			mode = 0 // a broken link is a file that cannot be read
			if info, err := os.Stat(path); err == nil {
				mode = info.Mode()
			}
		}
		if mode.IsDir() {
			folders = append(folders, path)
		} else if mode.IsRegular() {
			files = append(files, path)
		}
	}
	return files, folders, err
}

func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") ||
		slices.Contains([]string{"__macosx", "thumbs.db", "desktop.ini", "@eadir", "$recycle.bin"}, strings.ToLower(name))
}
