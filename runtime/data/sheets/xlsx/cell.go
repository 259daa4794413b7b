package xlsx

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/nfp"

	"kiln/runtime/data/sheets"
)

// look is how a number's format changes what it means. Rounding, a currency and a per cent sign do not.
type look struct {
	date, clock, elapsed bool
	zeros                int // it is padded to so many digits, as a postcode is
}

// cell reads a stored value as the user sees it, but with all its digits.
func (b *workbook) cell(value string, m mark) sheets.Cell {
	switch m.kind {
	case truth:
		return sheets.Text(strings.ToUpper(strconv.FormatBool(value == "1" || value == "true")))
	case isoDate:
		if t, err := time.Parse("2006-01-02T15:04:05", strings.TrimSuffix(value, "Z")); err == nil {
			return sheets.Moment(t)
		}
	case number:
		if amount, err := strconv.ParseFloat(strings.TrimSpace(value), 64); err == nil {
			return b.number(amount, b.lookOf(int(m.style)))
		}
	}
	return sheets.Text(value)
}

func (b *workbook) number(value float64, l look) sheets.Cell {
	const lastDay = 2958465 // of the year 9999
	switch isTime := math.Abs(value) <= lastDay+1; {
	case isTime && l.date:
		return sheets.Moment(b.moment(value))
	case isTime && l.clock && !l.elapsed && value >= 0 && value < 1:
		return sheets.Text(b.moment(value).Format(sheets.TimeOfDay))
	case isTime && l.clock && !l.elapsed && value > 366: // a date, of which only the time is shown
		return sheets.Moment(b.moment(value))
	case l.zeros > 1 && value >= 0 && value == math.Trunc(value):
		return sheets.Digits(fmt.Sprintf("%0*.0f", l.zeros, value))
	}
	return sheets.Number(value, 64)
}

// moment counts days from the workbook's epoch, to the millisecond that a spreadsheet keeps.
func (b *workbook) moment(days float64) time.Time {
	const firstOfMarch = 61 // Excel counts a 29th of February in 1900
	epoch := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	if b.from1904 {
		epoch = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	} else if days > 0 && days < firstOfMarch-1 {
		days++
	}
	whole := math.Floor(days)
	return epoch.AddDate(0, 0, int(whole)).Add(time.Duration((days - whole) * float64(24*time.Hour))).Round(time.Millisecond)
}

func (b *workbook) lookOf(style int) look {
	l, known := b.looks[style]
	if known {
		return l
	}
	if s, err := b.GetStyle(style); err == nil && s.CustomNumFmt != nil { // without its style, a number is plain
		l = customLook(*s.CustomNumFmt)
	} else if err == nil {
		l = builtInLook(s.NumFmt)
	}
	b.looks[style] = l
	return l
}

// builtInLook knows the numbered formats of ECMA-376, with those of Chinese, Japanese, Korean and Thai.
func builtInLook(id int) look {
	within := func(first, last int) bool { return id >= first && id <= last }
	return look{
		date:    within(14, 17) || id == 22 || within(27, 31) || within(34, 36) || within(50, 58) || within(71, 74) || id == 77 || id == 81,
		clock:   within(18, 21) || within(32, 33) || within(45, 47) || within(75, 76) || within(78, 80),
		elapsed: id == 46 || id == 79,
	}
}

func customLook(code string) (l look) {
	if strings.Trim(code, "0") == "" {
		return look{zeros: len(code)}
	}
	parser := nfp.NumberFormatParser()
	months := false // or minutes, beside hours or seconds
	for _, section := range parser.Parse(code) {
		for _, token := range section.Items {
			letters := strings.ToLower(token.TValue)
			switch token.TType {
			case nfp.TokenTypeElapsedDateTimes:
				l.clock, l.elapsed = true, true
			case nfp.TokenTypeDateTimes:
				l.date = l.date || strings.ContainsAny(letters, "yd")
				l.clock = l.clock || strings.ContainsAny(letters, "hs")
				months = months || strings.HasPrefix(letters, "m")
			}
		}
	}
	l.date = l.date || months && !l.clock
	return l
}
