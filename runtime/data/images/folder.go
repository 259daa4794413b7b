package images

import (
	"cmp"
	"fmt"
	"slices"

	"kiln/runtime/data"
)

// Listing is the pictures of one part of a folder.
type Listing struct {
	Classes []string // the names of the folders that hold pictures
	Files   []string
	Labels  []int32  // for each file, an index of Classes
	Strays  []string // files that are not pictures
	Unused  []string // folders of pictures that are in neither part
}

// HasTest reports whether the folder has a test part.
func HasTest(path string) bool {
	l, err := findLayout(path, nil) // List reports the error
	return err == nil && l.test != nil
}

// List finds the pictures in a folder that has a folder for each class, with or
// without parts above them. The classes, if they are known, settle what is unclear.
func List(path string, part data.Part, classes []string) (*Listing, error) {
	found, err := findLayout(path, classes)
	if err != nil {
		return nil, err
	}
	chosen, l := found.training, new(Listing)
	if part == data.Test && found.test != nil {
		chosen = found.test
	} else {
		for _, f := range found.unused {
			l.Unused = append(l.Unused, f.path)
		}
	}
	if chosen == nil {
		return nil, fmt.Errorf("%s: there is a test part, but none for training", path)
	}
	if chosen.inside == nil {
		return nil, fmt.Errorf("%s: there are no classes; expected a folder of pictures for each class, or IDX files", chosen.path)
	}
	if err := found.checkClasses(chosen); err != nil {
		return nil, err
	}
	return l, l.add(chosen, classes)
}

// add lists a part, with its classes spelled as the known ones are.
func (l *Listing) add(part *folder, known []string) error {
	spelling := map[string]string{}
	for i, name := range composed(known) {
		spelling[name] = known[i]
	}
	var classes data.Interner
	l.Strays = slices.Clone(part.files)
	for _, class := range part.inside {
		files, err := Walk(class.path)
		if err != nil {
			return err
		}
		label := classes.ID(cmp.Or(spelling[class.name], class.name))
		for _, file := range files {
			if IsPicture(file) {
				l.Files, l.Labels = append(l.Files, file), append(l.Labels, label)
			} else {
				l.Strays = append(l.Strays, file)
			}
		}
	}
	for _, other := range part.others {
		files, err := Walk(other)
		if err != nil {
			return err
		}
		l.Strays = append(l.Strays, files...)
	}
	l.Classes = classes.Texts
	return nil
}

// Notes says what the listing leaves out.
func (l *Listing) Notes(path string) []string {
	var notes []string
	if len(l.Strays) > 0 {
		notes = append(notes, fmt.Sprintf("%s: left out files that are not pictures in a class's folder: %s", path, data.List(l.Strays)))
	}
	if len(l.Unused) > 0 {
		notes = append(notes, fmt.Sprintf("%s: left out folders that are neither the training part nor the test part: %s", path, data.List(l.Unused)))
	}
	return notes
}
