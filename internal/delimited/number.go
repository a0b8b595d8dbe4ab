package delimited

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// maxNumber bounds a cell's size, so that squares and sums stay finite in a
// float32.
const maxNumber = 1e18

// holes are the usual spellings of "no value", in lower case.
var holes = []string{"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", `\n`}

// IsHole reports whether a cell says that it has no value.
func IsHole(cell string) bool {
	if cell == "" || isDigit(cell[0]) || len(cell) > 4 {
		return cell == ""
	}
	return slices.ContainsFunc(holes, func(hole string) bool { return strings.EqualFold(cell, hole) })
}

// IsNumber reports whether a cell is a number under some reading of its marks.
func IsNumber(cell string) bool {
	_, ok := decimalMarks{point: true, comma: true}.parse(cell)
	return ok
}

// IsText reports whether a cell is neither a number nor a hole.
func IsText(cell string) bool { return !IsHole(cell) && !IsNumber(cell) }

// Number returns a cell as a finite number, or false if it is not one. It fails
// on a number such as 1,234 if the file does not show what the mark means.
func (r *Reader) Number(col int) (float64, bool) {
	cell := r.Cell(col)
	x, ok := r.marks.parse(cell)
	if !ok && IsNumber(cell) {
		r.Fail(col, "%q could hold a decimal mark or a thousands separator; write %s or %s0",
			cell, strings.NewReplacer(",", "", ".", "").Replace(cell), strings.Replace(cell, ",", ".", 1))
	} else if math.Abs(x) > maxNumber {
		r.Fail(col, "%.40s is beyond the limit of %g", cell, maxNumber)
	}
	return x + 0, ok // never -0
}

// decimalMarks says which mark is a decimal one where it could also separate
// thousands.
type decimalMarks struct{ point, comma bool }

// findMarks learns the decimal mark from the numbers that leave no doubt. With
// none, it is the comma between semicolons, and otherwise the point.
func findMarks(rows []Row, separator string) decimalMarks {
	var point, comma bool
	for _, row := range rows {
		for _, cell := range row.Cells {
			last := strings.LastIndexAny(cell, ".,")
			if last < 0 {
				continue
			}
			if _, ok := (decimalMarks{}).parse(cell); ok {
				// The last mark is the decimal one, unless it repeats: 1,234,567.
				isPoint := (cell[last] == '.') == (strings.IndexByte(cell, cell[last]) == last)
				point, comma = point || isPoint, comma || !isPoint
			}
		}
	}
	if point == comma {
		return decimalMarks{point: separator == "," || !point && separator != ";", comma: !point && separator == ";"}
	}
	return decimalMarks{point, comma && separator != ","}
}

// Numbers with groups of thousands that cannot be read otherwise.
var (
	commaGroups = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}((,\d{3})+\.\d+|(,\d{3}){2,})$`)
	pointGroups = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(\.\d{3})+,\d+$`)
	spaceGroups = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([ '’\x{a0}\x{202f}]\d{3})+([.,]\d+)?$`)

	withoutPoints = strings.NewReplacer(".", "", ",", ".")
	withoutSpaces = strings.NewReplacer(" ", "", "'", "", "’", "", "\u00a0", "", "\u202f", "", ",", ".")
)

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

func (m decimalMarks) parse(cell string) (float64, bool) {
	// Up to 15 digits and their power of ten are exact in a float64, so one
	// division rounds correctly (Clinger 1990).
	s, sign := cell, 1.0
	if s != "" && (s[0] == '-' || s[0] == '+') {
		s = s[1:]
		if cell[0] == '-' {
			sign = -1
		}
	}
	if len(s) >= len(powersOfTen) {
		return m.parseRare(cell)
	}
	digits, mark := 0, -1
	for i := range len(s) {
		switch c := s[i]; {
		case isDigit(c):
			digits = 10*digits + int(c-'0')
		case mark < 0 && (c == '.' || c == ','):
			mark = i
		default:
			return m.parseRare(cell)
		}
	}
	if mark < 0 {
		return sign * float64(digits), s != ""
	}
	places := len(s) - 1 - mark
	if places == 3 && 1 <= mark && mark <= 3 && s[0] != '0' && (s[mark] == '.' && !m.point || s[mark] == ',' && !m.comma) {
		return 0, false
	}
	return sign * float64(digits) / powersOfTen[places], len(s) > 1
}

// parseRare reads long numbers, exponents, groups of thousands and the
// typographic minus.
func (m decimalMarks) parseRare(cell string) (float64, bool) {
	// Text is turned away first, as is what else ParseFloat would take: Inf, NaN,
	// hexadecimal and underscores.
	for i := range len(cell) {
		if c := cell[i]; '9' < c && c < utf8.RuneSelf && c != 'e' && c != 'E' {
			return 0, false
		}
	}
	x, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	switch plain := strings.TrimSpace(cell); {
	case err == nil:
		return x, true
	case plain != cell:
		return m.parse(plain)
	case strings.HasPrefix(cell, "−"):
		return m.parse("-" + cell[len("−"):])
	case commaGroups.MatchString(cell):
		x, err = strconv.ParseFloat(strings.ReplaceAll(cell, ",", ""), 64)
	case pointGroups.MatchString(cell):
		x, err = strconv.ParseFloat(withoutPoints.Replace(cell), 64)
	case spaceGroups.MatchString(cell):
		x, err = strconv.ParseFloat(withoutSpaces.Replace(cell), 64)
	}
	if err != nil {
		return 0, false
	}
	return x, true
}
