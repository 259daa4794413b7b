// Package source opens data of any kind, which it recognises by content.
package source

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kiln/runtime/data"
	"kiln/runtime/data/arrays"
	"kiln/runtime/data/folders"
	"kiln/runtime/data/images"
	"kiln/runtime/data/sheets"
	"kiln/runtime/data/sounds"
	"kiln/runtime/data/tables"
)

// headSize is enough of a file to tell its kind.
const headSize = 64

// KindOf returns the kind of data set at path.
func KindOf(path string) (data.Kind, error) {
	path, _ = sheets.SplitPath(path)
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", err
	case info.IsDir() && arrays.IsFolder(path):
		return data.Arrays, nil
	case info.IsDir():
		return mediumIn(path).Kind, nil
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s: labelled data is read more than once, so it must be a file or a folder", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	kind, err := sniff(bufio.NewReaderSize(file, headSize), path)
	if medium := MediumOf(kind); medium != nil {
		return "", fmt.Errorf("%s: one %s has no label; give a folder with a folder of %s for each class", path, strings.TrimSuffix(medium.Plural, "s"), medium.Plural)
	}
	return kind, err
}

func sniff(r *bufio.Reader, name string) (data.Kind, error) {
	head, err := r.Peek(headSize)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return "", fmt.Errorf("%s: %w", name, err)
	case len(head) == 0:
		return "", fmt.Errorf("%s: the file is empty", name)
	case sheets.FormatOf(head) != "":
		return data.Tables, nil
	case arrays.Matches(head):
		return data.Arrays, nil
	case sounds.Matches(head):
		return data.Sounds, nil
	case images.Matches(head):
		return data.Images, nil
	}
	return data.Tables, nil
}

// HasTest reports whether the data at path has a test part.
func HasTest(path string) bool {
	kind, _ := KindOf(Resolve(path)) // opening it reports the error
	return kind == data.Arrays && arrays.HasTest(path) || MediumOf(kind) != nil && MediumOf(kind).HasTest(path)
}

// Training opens the training part of the data at path. The caller fits it.
func Training(path string, o data.Options) (*data.Set, error) {
	return TrainingFrom(path, data.NewEncoding(o), o)
}

// TrainingFrom is Training for a run that starts with an encoding, as data.Inherit gives one.
func TrainingFrom(path string, e *data.Encoding, o data.Options) (*data.Set, error) {
	set, err := open(path, data.Training, e, o)
	if err == nil && set.Blurred != nil {
		return nil, errors.Join(set.Blurred, set.Close())
	}
	return set, err
}

// Test opens the test part of the data at path, or all of it if there is none,
// preprocessed as in training.
func Test(path string, e *data.Encoding, o data.Options) (*data.Set, error) {
	if HasTest(path) {
		return openFitted(path, data.Test, e, o)
	}
	set, err := openFitted(path, data.Training, e, o)
	if err == nil && e.Trained() {
		tables.NoteTrainingRows(set)
	}
	return set, err
}

// Calibration opens the training part of the data at path, preprocessed as in training.
// Texts come without targets if the file has none.
func Calibration(path string, e *data.Encoding, o data.Options) (*data.Set, error) {
	if kind, _ := KindOf(path); e.Text != nil && (kind == data.Tables || isTextFile(path)) {
		return calibrationTexts(path, e, o)
	}
	return openFitted(path, data.Training, e, o)
}

// openFitted passes values on as they are if kiln did not train the network.
func openFitted(path string, part data.Part, e *data.Encoding, o data.Options) (*data.Set, error) {
	o.Scale, o.ScaleTargets, o.Augment = new(false), new(false), data.Augment{}
	set, err := open(path, part, e, o)
	if err != nil {
		return nil, err
	}
	if !e.Trained() {
		set.Fit(nil, o)
	}
	if set.Blurred != nil { // the score is still that of the answers which these weights give
		set.Notes = append(set.Notes, set.Blurred.Error())
	}
	return set, nil
}

func open(path string, part data.Part, e *data.Encoding, o data.Options) (*data.Set, error) {
	path = Resolve(path)
	table := &tables.File{Path: path}
	defer table.Close()
	switch kind, err := KindOf(path); {
	case err != nil:
		return nil, err
	case kind == data.Arrays:
		return arrays.Open(path, part, e, o)
	case kind == data.Tables && e.Text != nil:
		return table.OpenTexts(e, o)
	case kind == data.Tables && o.TextColumns != nil:
		return nil, fmt.Errorf("%s: the spec reads text, which takes weights that hold a tokenizer; give those of the imported folder, in training with --init", path)
	case e.NeedsNames() || !data.AllFloats(e.Inputs) && (kind == data.Tables || e.Inputs[0].Tokens > 0):
		return nil, fmt.Errorf("%s: %w, and the targets as y", path, e.NeedsEveryInput())
	case o.IsClassMap() && e.Targets == nil:
		return nil, fmt.Errorf("%s: the network answers at every position of %v; give an .npz file whose y has a target for each; %s", path, o.MapShape, data.AdviceOnOneAnswer)
	case kind == data.Images && e.TakesSounds():
		return nil, fmt.Errorf("%s: the folder holds no sounds, or more pictures, but the network takes sounds", path)
	case MediumOf(kind) != nil:
		return MediumOf(kind).Open(path, part, e, o)
	}
	if listed, err := ListedFor(table, e, o); err != nil {
		return nil, err
	} else if listed != nil {
		return listed.load(e, o)
	}
	return table.Open(e, o)
}

// Read yields each sample of a picture, a sound, a table, arrays or JSON, encoded for the
// network. A faulty row is a sample with an error. A sample's values are reused.
func Read(r io.Reader, name string, e *data.Encoding, limits data.Limits, yield func(data.Sample) error) error {
	buffered := bufio.NewReaderSize(r, headSize)
	kind, err := sniff(buffered, name)
	head, _ := buffered.Peek(buffered.Buffered())
	switch {
	case err != nil:
		return err
	case e.Text != nil && textFormOf(name, head, kind, e, limits) != asTokens:
		return textFormOf(name, head, kind, e, limits).encode(buffered, name, e, limits, yield)
	case kind == data.Arrays:
		return arrays.Read(unread(r, buffered), name, e, limits, yield)
	case isJSON(head) && e.Table == nil:
		return readJSON(buffered, name, e, yield)
	case e.NeedsNames():
		return fmt.Errorf("%s: %w, or a JSON object", name, e.NeedsEveryInput())
	case kind == data.Tables && e.Kind != data.Images && !e.TakesSounds():
		return tables.Read(unread(r, buffered), name, e, limits, yield)
	}
	read := images.Read
	if kind == data.Sounds || e.TakesSounds() {
		read = sounds.Read
	}
	sample, err := read(buffered, e, limits)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	sample.Name = name
	return yield(sample)
}

// unread gives a file back what the buffer took from it, so that it can be read twice without a copy.
func unread(r io.Reader, buffered *bufio.Reader) io.Reader {
	if file, ok := r.(io.Seeker); ok {
		if _, err := file.Seek(-int64(buffered.Buffered()), io.SeekCurrent); err == nil {
			return r
		}
	}
	return buffered
}

// Files returns the file at path, or the inputs in and below the folder at
// path: its pictures or sounds, as the network takes, or if it has none, its tables and arrays.
func Files(path string, e *data.Encoding) ([]string, error) {
	file, _ := sheets.SplitPath(path)
	if info, err := os.Stat(file); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	all, err := folders.Walk(path)
	if err != nil {
		return nil, err
	}
	medium := images.Files
	if e.TakesSounds() {
		medium = MediumOf(data.Sounds)
	}
	for _, wanted := range []func(string) bool{medium.Holds, isTableOrArray, isTextFile} {
		if files := slices.DeleteFunc(slices.Clone(all), func(file string) bool { return !wanted(file) }); len(files) > 0 {
			return files, nil
		}
	}
	return nil, fmt.Errorf("%s: the folder has no %s, tables or arrays", path, medium.Plural)
}

func isTableOrArray(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	extensions := []string{".csv", ".tsv", ".xlsx", ".parquet", ".json", ".jsonl", ".ndjson", ".npz", ".npy"}
	isLock := strings.HasPrefix(name, "~$") // of a workbook that is open in Excel
	return slices.Contains(extensions, filepath.Ext(name)) && !isLock || strings.Contains(name, "idx3")
}
