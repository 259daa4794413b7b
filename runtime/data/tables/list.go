package tables

import (
	"errors"
	"fmt"
	"slices"

	"kiln/runtime/data"
)

// Head is the start of a table, by column.
type Head struct {
	Names   []string
	Columns [][]string
}

var errEnough = errors.New("enough rows")

// Head returns a table's first rows, without any that are faulty.
func (f *File) Head(o data.Options) (head Head, err error) {
	err = f.scan(expectationOfList(o), func(s *scanner) error {
		head = Head{s.names[:s.used], make([][]string, s.used)}
		return s.eachOrFault(func(row []string, fault error) error {
			for i := 0; fault == nil && i < s.used; i++ {
				head.Columns[i] = append(head.Columns[i], row[i])
			}
			if s.rows >= sampledRows {
				return errEnough
			}
			return nil
		})
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return head, err
}

func expectationOfList(o data.Options) expectation {
	want := expectationOf(o)
	if o.Files != "" {
		want.wanted = append(want.wanted, o.Files)
	}
	return want
}

// Entry is a row of a table that lists files.
type Entry struct {
	Name, Place string
	Kept        *data.Cells
	Err         error

	line int32
}

// List returns the cell of every row in the column of files that the options name.
func (f *File) List(o data.Options, keep data.Keep) (entries []Entry, err error) {
	err = f.scan(expectationOfList(o), func(s *scanner) error {
		column, err := s.find([]string{o.Files})
		if err != nil {
			return err
		}
		keeper, err := s.newKeeper(keep)
		if err != nil {
			return err
		}
		return s.eachOrFault(func(row []string, fault error) error {
			entry := Entry{Place: s.place(), Kept: keeper.cellsOf(row), Err: fault, line: int32(s.line)}
			if fault == nil {
				entry.Name = row[column[0]]
			}
			entries = append(entries, entry)
			return nil
		})
	})
	return entries, err
}

// OpenList returns the targets of a table that lists files, as a set of that kind
// which lacks its samples, and the entry of each. Rows that have no target are left out.
func (f *File) OpenList(kind data.Kind, e *data.Encoding, o data.Options) (*data.Set, []Entry, error) {
	entries, err := f.List(o, data.Keep{})
	if err != nil {
		return nil, nil, err
	}
	l := newLoader(data.NewSet(f.Path, kind, e), e, o)
	l.table = new(data.Table)
	if l.classes && e.Classes == nil {
		survey, err := f.Describe(o)
		if err != nil {
			return nil, nil, err
		}
		l.set.Encoding.Classes = classesFor(survey.Targets[0].Values(), o.ClassCount())
	}
	err = f.scan(expectationOfList(o), func(s *scanner) error {
		targets, err := s.targets(o.Targets)
		if err != nil {
			return err
		}
		for _, target := range targets {
			l.table.Targets = append(l.table.Targets, s.names[target])
		}
		if slices.Contains(l.table.Targets, o.Files) {
			return fmt.Errorf("%s: column %q names the files, so it cannot be the target too", f.Path, o.Files)
		}
		return l.load(s, targets)
	})
	return l.set, slices.DeleteFunc(entries, func(entry Entry) bool {
		_, hasTarget := slices.BinarySearch(l.lines, entry.line)
		return !hasTarget
	}), err
}
