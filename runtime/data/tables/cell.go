package tables

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"kiln/runtime/data"
)

var (
	errNotNumber = errors.New("is not a number; correct it, or empty the cell")
	errAmbiguous = errors.New("could have a decimal mark or a thousands separator")
	errRange     = errors.New("is too large a number")
	errNotUTF8   = errors.New("is not UTF-8 text; save the file as \"CSV UTF-8\"")
)

// isMissingNumber also accepts words that elsewhere could be a category.
func isMissingNumber(cell string) bool {
	switch strings.ToLower(cell) {
	case "none", "nil", "missing", "unknown", "n.a.", ".", "-", "--", "–", "—":
		return true
	}
	return data.IsMissing(cell)
}

// notation is how a file writes numbers.
type notation struct {
	decimal string // ".", ",", or "" if nothing in the file shows it
	wary    bool   // the file is of a kind in which 1.234 is often a thousand and more
}

var (
	grouped = map[string]*regexp.Regexp{
		".": regexp.MustCompile(`^[-+]?(\d+|\d{1,3}([ ']\d{3})+|[1-9]\d{0,2}(,\d\d)*(,\d{3})+)?(\.\d*)?([eE][-+]?\d+)?$`),
		",": regexp.MustCompile(`^[-+]?(\d+|\d{1,3}([ ']\d{3})+|[1-9]\d{0,2}(\.\d{3})+)?(,\d*)?([eE][-+]?\d+)?$`),
	}
	plain = map[string]*strings.Replacer{
		".": strings.NewReplacer(" ", "", "'", "", ",", ""),
		",": strings.NewReplacer(" ", "", "'", "", ".", "", ",", "."),
	}
	typographic = strings.NewReplacer("−", "-", "’", "'")
)

// number reads a cell. A missing one is NaN.
func (n notation) number(cell string) (float64, error) {
	if value, ok := n.simple(cell); ok {
		return value, nil
	}
	if isMissingNumber(cell) {
		return math.NaN(), nil
	}
	digits, factor := undress(cell)
	decimal := n.decimal
	if decimal == "" {
		switch point, comma := grouped["."].MatchString(digits), grouped[","].MatchString(digits); {
		case point && comma && (strings.Contains(digits, ",") || n.wary && strings.Contains(digits, ".")):
			return 0, errAmbiguous
		case comma && !point:
			decimal = ","
		default:
			decimal = "."
		}
	}
	if digits == "" || !grouped[decimal].MatchString(digits) {
		return 0, errNotNumber
	}
	value, err := strconv.ParseFloat(plain[decimal].Replace(digits), 64)
	switch {
	case math.Abs(value) > math.MaxFloat32:
		return 0, errRange
	case err != nil:
		return 0, errNotNumber
	}
	return value * factor, nil
}

// simple reads the usual case quickly: digits, with a sign and a decimal mark.
func (n notation) simple(cell string) (float64, bool) {
	const exactDigits = 15 // so many make an exact float64, as their power of ten does, and one division rounds correctly
	whole, digits, mark := int64(0), 0, len(cell)
	for i := range len(cell) {
		switch c := cell[i]; {
		case c >= '0' && c <= '9':
			whole, digits = 10*whole+int64(c-'0'), digits+1
		case c == '-', c == 'e', c == '+':
		case c == '.' && (n.decimal == "." || n.decimal == "" && !n.wary), c == ',' && n.decimal == ",":
			mark = i
		default:
			return 0, false
		}
	}
	unsigned, isNegative := strings.CutPrefix(cell, "-")
	if marks := min(len(cell)-mark, 1); digits > 0 && digits <= exactDigits && digits+marks == len(unsigned) {
		value := float64(whole) / math.Pow10(len(cell)-mark-marks)
		if isNegative {
			value = -value
		}
		return value, true
	}
	value, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	return value, err == nil && math.Abs(value) <= math.MaxFloat32
}

// undress takes off what spreadsheets put round a number: a currency, a per
// cent sign, an accountant's minus. It returns "" if there can be no number.
func undress(cell string) (digits string, factor float64) {
	if first, _ := utf8.DecodeRuneInString(cell); len(cell) > 400 || unicode.IsLetter(first) {
		return "", 0
	}
	if strings.ContainsFunc(cell, func(r rune) bool { return unicode.Is(unicode.No, r) }) { // or 10³ would be 103
		return "", 0
	}
	digits, factor = strings.TrimFunc(typographic.Replace(norm.NFKC.String(cell)), isCurrencyOrSpace), 1
	if digits == "-" && strings.ContainsFunc(cell, unicode.IsSymbol) && strings.Contains(cell, "-") { // an accountant's zero
		return "0", 1
	}
	for _, minus := range [][2]string{{"(", ")"}, {"-", ""}, {"", "-"}} {
		if len(digits) > 1 && factor > 0 && strings.HasPrefix(digits, minus[0]) && strings.HasSuffix(digits, minus[1]) {
			digits, factor = digits[len(minus[0]):len(digits)-len(minus[1])], -1
		}
	}
	if rest, found := strings.CutSuffix(digits, "%"); found {
		digits, factor = rest, factor/100
	}
	digits = strings.TrimFunc(digits, isCurrencyOrSpace)
	if factor < 0 && strings.HasPrefix(digits, "-") { // two minus signs are no plus
		return "", 0
	}
	return digits, factor
}

func isCurrencyOrSpace(r rune) bool { return r == ' ' || unicode.Is(unicode.Sc, r) }

// isNumber reports whether a cell is a number in any notation.
func isNumber(cell string) bool {
	value, err := notation{}.number(cell)
	return !errors.Is(err, errNotNumber) && !math.IsNaN(value)
}

// isPadded reports whether a cell is digits with a leading zero.
func isPadded(cell string) bool {
	return len(cell) > 1 && cell[0] == '0' && strings.Trim(cell, "0123456789") == ""
}

// spelling returns a cell as it looks: an accent is one character however it was stored.
func spelling(cell string) string { return oneLine(norm.NFC.String(cell)) }

// oneLine turns each run of spaces and control characters into one space.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

// plainForm returns a cell without what a locale or a font adds: 1.200,0 is
// 1200, a wide letter is a plain one, and any mark for no value is "".
func (n notation) plainForm(cell string) string {
	const exact = 1e15
	if data.IsMissing(cell) {
		return ""
	}
	if value, err := n.number(cell); err == nil && math.Abs(value) < exact && strings.ContainsAny(cell, ".,") && !strings.Contains(cell, "%") {
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return oneLine(norm.NFKC.String(cell))
}

// looseKey returns one form for all the spellings of a category.
func (n notation) looseKey(cell string) string { return data.CategoryKey(n.plainForm(cell)) }

// nameKey returns a column's name as names are compared: by letters and digits alone.
func nameKey(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(name))
}

// trim removes the padding round a cell.
func trim(cell string) string {
	if n := len(cell); n == 0 || cell[0] > ' ' && cell[0] < utf8.RuneSelf && cell[n-1] > ' ' && cell[n-1] < utf8.RuneSelf {
		return cell
	}
	return strings.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || r == 0 || r == '\u200b' || r == '\ufeff' })
}
