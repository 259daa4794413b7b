package tables

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"kiln/runtime/data"
)

// oddity is how a cell compares with those that training saw.
type oddity uint8

const (
	usual  oddity = iota
	blank         // it is missing
	moved         // a time or a counter that has left the range, as it may
	digit         // 1 or 0, where training had yes and no
	unseen        // a new category, or a number well outside the range
)

// oddityIn is oddityOf for any column of numbers or dates. A date may be any.
func oddityIn(c *data.Column, number float64) oddity {
	if c.Kind == data.Date {
		return oddityOf(number, nil)
	}
	return oddityOf(number, c.Seen)
}

func oddityOf(number float64, seen *data.Seen) oddity {
	switch {
	case math.IsNaN(number):
		return blank
	case seen == nil || number >= seen.Low && number <= seen.High:
		return usual
	case seen.Moves && !couldMoveTo(number, seen):
		return unseen
	case seen.Moves && seen.Hold(number) != number:
		return moved
	case seen.Moves:
		return usual
	}
	// A quarter of the range allows for chance, and a hundredth of the size for a column that never varied.
	margin := (seen.High - seen.Low) / 4
	if span := (data.Moments{Low: seen.Low, High: seen.High}); span.IsConstant() {
		margin = max(math.Abs(seen.High), 1) / 100
	}
	// Quantities in larger units crowd towards zero, which the margin may well reach.
	const shrunk = 10
	if number < seen.Low-margin || number > seen.High+margin || number > 0 && number < seen.Low/shrunk {
		return unseen
	}
	return usual
}

func (o oddity) isUnusualIn(seen *data.Seen) bool {
	if seen == nil {
		return false
	}
	allListed := len(seen.Rare) < mostRare // otherwise training may have had a category that is not on record
	return o == blank && seen.Blank == 0 || o == moved && seen.Guess || o == unseen && allListed
}

// drift finds the columns that are mostly unlike training's.
type drift struct {
	table   *data.Table
	columns []oddities
}

// oddities counts the cells of one column.
type oddities struct {
	counts  [unseen + 1]int
	example Cell // the first that is unseen
}

func newDrift(t *data.Table) *drift { return &drift{t, make([]oddities, len(t.Columns))} }

func (d *drift) add(k int, cell Cell, o oddity) {
	column := &d.columns[k]
	if column.counts[o]++; o == unseen && column.counts[o] == 1 {
		column.example = cell
	}
}

// findings says of each such column what is wrong with it.
func (d *drift) findings() []string {
	var all []string
	for k, c := range d.table.Columns {
		if finding := d.columns[k].finding(c); finding != "" {
			all = append(all, fmt.Sprintf("column %.60q is unlike training's: %s", c.Name, finding))
		}
	}
	return all
}

func (o oddities) finding(c data.Column) string {
	present := o.counts[usual] + o.counts[moved] + o.counts[digit] + o.counts[unseen]
	if _, err := strconv.Atoi(o.example.Text); err == nil && o.counts[unseen] >= leastOdd { // beside a 2, a 1 need be no yes
		o.counts[unseen] += o.counts[digit]
	}
	switch seen := c.Seen; {
	case seen == nil:
	case isMost(o.counts[blank], present+o.counts[blank], seen.Blank):
		return fmt.Sprintf("%s of its cells are missing, against %s", percent(o.counts[blank], present+o.counts[blank]), percent(int(1000*seen.Blank), 1000))
	case isMost(o.counts[unseen], present, seen.Novel):
		known := fmt.Sprintf("%.6g to %.6g", seen.Low, seen.High)
		switch c.Kind {
		case data.Category:
			known = data.List(c.Values)
		case data.Date:
			known = "dates in the order " + cmp.Or(c.Order, yearFirst)
		}
		example := cmp.Or(o.example.Text, strconv.FormatFloat(o.example.Number, 'g', -1, 64))
		return fmt.Sprintf("%s of its values are such as %.60q, where training had %s", percent(o.counts[unseen], present), example, known)
	}
	return ""
}

// leastOdd is how many odd cells it takes to say anything of a column.
const leastOdd = 3

// isMost reports whether count is most of the cells beyond the share that
// training leads one to expect, and too many to be chance.
func isMost(count, cells int, expected float64) bool {
	const chance = 1e-4
	return count >= leastOdd && 2*float64(count) > (1+expected)*float64(cells) && math.Pow(expected, float64(count)) < chance
}

func percent(part, whole int) string { return fmt.Sprintf("%.0f%%", 100*float64(part)/float64(whole)) }
