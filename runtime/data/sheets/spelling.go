package sheets

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// These spell values alike in every format, so that a table gives the same samples whichever it is saved in.

// Text returns the cell of a text.
func Text(text string) Cell { return Cell{Text: text} }

// Digits returns the cell of a number that is already spelled.
func Digits(digits string) Cell { return Cell{Text: digits, IsNumber: true} }

// Number returns the cell of a float of 32 or 64 bits, with the fewest digits that tell it from others.
func Number(value float64, bits int) Cell {
	switch size := math.Abs(value); {
	case math.IsNaN(value):
		return Cell{}
	case value == 0:
		return Digits("0")
	case size < 1e-6 || size >= 1e21:
		return Digits(strconv.FormatFloat(value, 'e', -1, bits))
	}
	return Digits(strconv.FormatFloat(value, 'f', -1, bits))
}

// TimeOfDay is the layout of a time without a date.
const TimeOfDay = "15:04:05.999999999"

// Moment returns the cell of a date, with its time unless that is midnight.
func Moment(t time.Time) Cell {
	return Text(strings.TrimSuffix(t.Format(time.DateOnly+" "+TimeOfDay), " 00:00:00"))
}

// ZonedMoment returns the cell of a time, with its offset from UTC.
func ZonedMoment(t time.Time) Cell { return Text(t.Format(time.DateOnly + " " + TimeOfDay + "-07:00")) }

// Element names the column of a list's number. The index counts from 0, and names from 1.
func Element(list string, index int) string { return list + "." + strconv.Itoa(index+1) }

// Joined returns the one cell of a list that holds more than numbers.
func Joined(texts []string) Cell { return Text(strings.Join(texts, ", ")) }
