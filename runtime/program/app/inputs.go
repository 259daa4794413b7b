package app

import (
	"cmp"
	"errors"
	"io"
	"os"

	"kiln/runtime/data"
	"kiln/runtime/data/sheets"
	"kiln/runtime/data/source"
	"kiln/runtime/data/tables"
)

const standardInput = "-"

// reader reads the files to predict.
type reader struct {
	encoding *data.Encoding
	limits   data.Limits
	stdin    io.Reader
	options  data.Options // for a table that lists files, and need have no targets
}

// fileError is the fault of a whole file, and not of one row.
type fileError struct{ error }

// input is a file to read, or a path that could not be listed.
type input struct {
	name  string
	err   error
	shard data.Shard // of its samples

	isRow bool // of a table that lists files
	kept  *data.Cells
}

// list returns the files under paths.
func (r *reader) list(paths []string) (inputs []input) {
	for _, path := range paths {
		found, err := r.inputsAt(path)
		if err != nil {
			found = []input{{name: path, err: err}}
		}
		inputs = append(inputs, found...)
	}
	return inputs
}

// share narrows the inputs, in place, to those that this shard has a part in. Of many, each shard
// takes whole files. Of a few, which may be of any size, it takes every n-th sample.
func (r *reader) share(inputs []input) []input {
	const manyPerShard = 8
	shard, own := r.limits.Shard, inputs[:0]
	for i, in := range inputs {
		if len(inputs)/manyPerShard < shard.Count {
			// Each file starts at another shard, so that files of one sample are shared too.
			in.shard = data.Shard{Index: (shard.Index + shard.Count - i%shard.Count) % shard.Count, Count: shard.Count}
		} else if !shard.Holds(i) {
			continue
		}
		own = append(own, in)
	}
	return own
}

// firstColumns returns the kept columns of the first sample of all, whichever shard has it.
// It returns nil if there are none, or if looking would use up a stream.
func (r *reader) firstColumns(inputs []input) []string {
	for _, in := range inputs {
		if in.kept != nil {
			return in.kept.Names
		}
		if in.isStream() {
			return nil
		}
		var first *data.Sample
		_ = r.read(&in, func(sample data.Sample) error { // a fault is reported by the file's own shard
			first = &sample
			return errors.New("one sample is enough")
		})
		if first != nil {
			return cmp.Or(first.Kept, new(data.Cells)).Names
		}
	}
	return nil
}

// isStream reports whether the input can be read only once.
func (in *input) isStream() bool {
	info, err := os.Stat(in.name)
	return in.name == standardInput || err == nil && !info.Mode().IsRegular()
}

// inputsAt returns a file, those in a folder, or those that a table lists.
func (r *reader) inputsAt(path string) (inputs []input, err error) {
	if path == standardInput {
		return []input{{name: path}}, nil
	}
	table := &tables.File{Path: path}
	defer table.Close()
	listed, err := source.ListedFor(table, r.encoding, r.options)
	if err != nil {
		return nil, err
	}
	if listed != nil {
		entries, err := listed.Entries(r.options, r.limits.Keep)
		for _, entry := range entries {
			inputs = append(inputs, input{name: entry.Name, err: entry.Err, isRow: true, kept: entry.Kept})
		}
		return inputs, err
	}
	names, err := source.Files(path, r.encoding)
	for _, name := range names {
		inputs = append(inputs, input{name: name})
	}
	return inputs, err
}

func (r *reader) read(in *input, yield func(data.Sample) error) error {
	limits := r.limits
	switch limits.Shard = in.shard; {
	case in.err != nil:
		return in.err
	case in.name == standardInput:
		in.name = "stdin"
		return source.Read(r.stdin, in.name, r.encoding, limits, yield)
	}
	path, _ := sheets.SplitPath(in.name)
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(source.Read(file, in.name, r.encoding, limits, yield), file.Close())
}
