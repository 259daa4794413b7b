package arrays

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"kiln/runtime/data"
	"kiln/runtime/data/internal/spool"
)

const gzipMagic = "\x1f\x8b"

// Matches reports whether a file that starts with head holds arrays.
func Matches(head []byte) bool {
	return hasMagic(head, zipMagic) || hasMagic(head, npyMagic) || hasMagic(head, gzipMagic) || isIDX(head)
}

func hasMagic(content []byte, magic string) bool { return bytes.HasPrefix(content, []byte(magic)) }

// Pair is inputs and their targets, one sample to each index of the first axis.
type Pair struct {
	X, Y    *Array
	Lengths []int    // of the samples, if the file gives them
	Notes   []string // on arrays that are not read

	inputs  inputs // X, and those of any other ports
	path    string
	archive *spool.Spool
}

// HasTest reports whether an .npz file or a folder of IDX files has a test part.
func HasTest(path string) bool {
	if isFolder(path) {
		return len(idxFiles(path, data.Test, "images")) > 0
	}
	archive, err := zip.OpenReader(path) // which reads only the names
	if err != nil {
		return false
	}
	defer func() { _ = archive.Close() }()
	return (&npz{files: archive.File}).hasTest()
}

// Load reads one part of an .npz file or of a folder of IDX files.
func Load(path string, part data.Part) (*Pair, error) {
	p, err := load(path, part, nil)
	if err != nil {
		return nil, err
	}
	if err = p.checkCounts(); err == nil && p.inputs.lengths == nil {
		err = p.X.checkInput()
	} else if err == nil { // the padding may be anything
		p.Lengths = p.inputs.lengths[0].of
		err = p.inputs.checkAgreement(p.inputs.lengths[0].name, p.Lengths)
	}
	if err != nil {
		return nil, errors.Join(within(path, err), p.Close())
	}
	return p, nil
}

func load(path string, part data.Part, ports []data.Port) (p *Pair, err error) {
	if p = (&Pair{path: path}); isFolder(path) {
		err = p.loadIDX(part)
	} else {
		err = p.loadNpz(part, ports)
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

// Close releases the arrays.
func (p *Pair) Close() error {
	return errors.Join(p.inputs.close(), p.Y.Close(), p.archive.Close())
}

func (p *Pair) loadNpz(part data.Part, ports []data.Port) (err error) {
	if p.archive, err = spool.Open(p.path); err != nil {
		return err
	}
	if !hasMagic(p.archive.Bytes, zipMagic) {
		return fmt.Errorf("%s: a lone array or a compressed file has no targets; give an .npz file with x and y, the folder of the IDX files, or a plain CSV file", p.path)
	}
	z, err := parseNpz(p.archive.Bytes)
	if err != nil {
		return within(p.path, err)
	}
	if p.inputs, err = z.inputs(part, ports, data.DefaultBytes); err == nil {
		_, y, _ := z.names(part, ports)
		p.X = p.inputs.arrays[0]
		p.Y, err = z.array(y, data.DefaultBytes)
	}
	if err == nil {
		p.noteUnread(z)
	}
	return within(p.path, err)
}

// noteUnread names the other arrays that have an entry for each sample.
func (p *Pair) noteUnread(z *npz) {
	unread := slices.DeleteFunc(p.inputs.others, func(name string) bool {
		shape := z.shapeOf(name)
		return len(shape) == 0 || len(p.Y.Shape) == 0 || shape[0] != p.Y.Shape[0]
	})
	if len(unread) > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf("%s: these arrays have an entry for each sample, but are not read: %s", p.path, data.List(unread)))
	}
}

func (p *Pair) loadIDX(part data.Part) (err error) {
	if p.X, err = loadIDXFile(p.path, part, "images"); err == nil {
		p.inputs.arrays = []*Array{p.X}
		p.Y, err = loadIDXFile(p.path, part, "labels")
	}
	return err
}

func loadIDXFile(folder string, part data.Part, role string) (*Array, error) {
	path, err := idxFile(folder, part, role)
	if err != nil {
		return nil, err
	}
	file, err := spool.Open(path)
	if err != nil {
		return nil, err
	}
	a, err := parseLone(file, data.DefaultBytes)
	return a, within(path, err)
}

func (p *Pair) checkCounts() error {
	switch {
	case len(p.X.Shape) == 0 || len(p.Y.Shape) == 0:
		return errors.New("an array is a single number, with no axis for the samples")
	case p.X.Shape[0] != p.Y.Shape[0]:
		return fmt.Errorf("there are %d inputs but %d targets", p.X.Shape[0], p.Y.Shape[0])
	}
	return nil
}

// parseLone takes over a file of one array, which may be gzipped.
func parseLone(file *spool.Spool, limit int64) (*Array, error) {
	if hasMagic(file.Bytes, gzipMagic) {
		defer func(packed *spool.Spool) { _ = packed.Close() }(file)
		r, err := gzip.NewReader(bytes.NewReader(file.Bytes))
		if err != nil {
			return nil, fmt.Errorf("the file is cut short or damaged (%w)", err)
		}
		if file, err = decompress(r, limit); err != nil {
			return nil, err
		}
	}
	if hasMagic(file.Bytes, npyMagic) {
		return adopt(file, parseNpy)
	}
	return adopt(file, parseIDX)
}

// adopt parses content, which is released as soon as the array has no use for it.
func adopt(content *spool.Spool, parse func([]byte) (*Array, error)) (*Array, error) {
	a, err := parse(content.Bytes)
	if err != nil {
		return nil, errors.Join(err, content.Close())
	}
	if a.holder != nil {
		return a, content.Close()
	}
	a.holder = content
	return a, nil
}

func decompress(r io.Reader, limit int64) (*spool.Spool, error) {
	content, err := spool.Copy(r, limit)
	if system := new(os.PathError); err != nil && !errors.Is(err, data.ErrTooLarge) && !errors.As(err, &system) {
		return nil, fmt.Errorf("the file is cut short or damaged (%w)", err)
	}
	return content, err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func within(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", path, err)
}
