// Package fax decodes the rows of a Group 3 fax, as ITU-T T.4 defines them.
package fax

import (
	"errors"
	"fmt"
	"slices"
)

const white, black byte = 0xff, 0

var (
	errCode  = errors.New("a code is damaged or missing")
	errWidth = errors.New("a run does not fit the row")
)

// DecodeGroup3 fills dst with rows of the given width, a byte to a pixel: 255 for
// white and 0 for black. With twoD, a row may be coded by how it differs from the one above.
func DecodeGroup3(dst []byte, width int, coded []byte, twoD bool) error {
	r := reader{bytes: coded}
	above, count := slices.Repeat([]byte{white}, width), 0
	for row := range slices.Chunk(dst, width) {
		count++
		r.skipEndOfLine()
		var err error
		if twoD && r.bit() == 0 {
			err = r.differences(row, above)
		} else {
			err = r.runs(row)
		}
		if err != nil {
			return fmt.Errorf("row %d: %w", count, err)
		}
		above = row
	}
	return nil
}

// reader reads bits, the highest of each byte first. Past the end they are 0, which is no code.
type reader struct {
	bytes []byte
	at    int64
}

func (r *reader) bit() int {
	i, shift := r.at/8, 7-r.at%8
	if r.at++; i >= int64(len(r.bytes)) {
		return 0
	}
	return int(r.bytes[i] >> shift & 1)
}

// skipEndOfLine passes eleven or more zeros and a one, if they come next.
func (r *reader) skipEndOfLine() {
	const leastZeros = 11
	start := r.at
	for r.at < 8*int64(len(r.bytes)) {
		if r.bit() == 1 {
			if r.at-start > leastZeros {
				return
			}
			break
		}
	}
	r.at = start
}

func (r *reader) code(c *codes) (int, error) {
	for key := 1<<1 | r.bit(); key < len(c); key = key<<1 | r.bit() {
		if c[key] > 0 {
			return int(c[key]) - 1, nil
		}
	}
	return 0, errCode
}

// run paints one run from x on, and returns where it ends.
func (r *reader) run(row []byte, x int, colour byte) (int, error) {
	c := &tables().white
	if colour == black {
		c = &tables().black
	}
	for {
		length, err := r.code(c)
		if err != nil {
			return 0, err
		}
		if length >= shortRuns {
			length = (length - shortRuns + 1) * shortRuns
		}
		if x, err = paint(row, x, x+length, colour); err != nil || length < shortRuns {
			return x, err
		}
	}
}

func (r *reader) runs(row []byte) (err error) {
	for x, colour := 0, white; x < len(row) && err == nil; colour = ^colour {
		x, err = r.run(row, x, colour)
	}
	return err
}

func (r *reader) differences(row, above []byte) error {
	// T.4 starts each row on a white pixel before the first.
	for x, colour := -1, white; x < len(row); {
		mode, err := r.code(&tables().modes)
		if err != nil {
			return err
		}
		change := changeFrom(above, x, colour)
		switch x = max(x, 0); mode {
		case pass:
			x, err = paint(row, x, endOfRun(above, change, ^colour), colour)
		case horizontal:
			if x, err = r.run(row, x, colour); err == nil {
				x, err = r.run(row, x, ^colour)
			}
		default:
			x, err = paint(row, x, change+mode-straightDown, colour)
			colour = ^colour
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// changeFrom returns the first place after x where a row leaves the given colour.
func changeFrom(row []byte, x int, colour byte) int {
	if x < 0 {
		return endOfRun(row, 0, colour)
	}
	return endOfRun(row, endOfRun(row, x, ^colour), colour)
}

func endOfRun(row []byte, x int, colour byte) int {
	for x < len(row) && row[x] == colour {
		x++
	}
	return x
}

func paint(row []byte, from, to int, colour byte) (int, error) {
	if to < from || to > len(row) {
		return 0, errWidth
	}
	for x := from; x < to; x++ {
		row[x] = colour
	}
	return to, nil
}
