package data

import (
	"fmt"
	"slices"
)

// ClassCountError says that the data has another number of classes than the network.
type ClassCountError struct {
	Classes []string
	Wanted  int
}

func (e *ClassCountError) Error() string {
	return fmt.Sprintf("there are %d classes (%s), but the network's last layer tells %d apart", len(e.Classes), List(e.Classes), e.Wanted)
}

// NameLabels turns Labels from indices of names into classes. If the encoding
// has no classes yet, they are those names, in order.
func (s *Set) NameLabels(names []string, o Options) error {
	e := s.Encoding
	numbers := NumberedClasses(o.ClassCount())
	numbered := NewNameIndex(numbers).count(names) == len(names)
	if e.Classes == nil {
		e.Classes = slices.Clone(names)
		SortClasses(e.Classes)
		if numbered && len(names) != len(numbers) {
			e.Classes = numbers
		}
		if len(e.Classes) != o.ClassCount() {
			return &ClassCountError{Classes: e.Classes, Wanted: o.ClassCount()}
		}
	}
	index := NewNameIndex(e.Classes)
	if numbered && index.count(names) == 0 && !slices.ContainsFunc(e.Classes, isNumber) && s.mayNumberClasses() {
		index, e.Numbered = NewNameIndex(numbers), true
	}
	classes := make([]int32, len(names))
	for i, name := range names {
		class, found := index.Find(name)
		if !found {
			where := s.Name(slices.Index(s.Labels, int32(i)))
			return fmt.Errorf("%.60q (first at %s) is not one of the classes: %s", name, where, List(e.Classes))
		}
		classes[i] = int32(class)
	}
	for i, label := range s.Labels {
		s.Labels[i] = classes[label]
	}
	return nil
}

// mayNumberClasses reports whether labels 0, 1, ... can be places in the list of
// classes. After training on names they cannot: the list's order is kiln's own.
func (s *Set) mayNumberClasses() bool {
	e := s.Encoding
	return !s.knowsTargets || e.Numbered || s.kind == Arrays || e.Kind == Arrays && !e.LabelsByName
}
