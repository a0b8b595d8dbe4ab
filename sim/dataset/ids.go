package dataset

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/cbirlab/cbirlab/internal/delimited"
)

// idSet numbers the ids of one column as they appear.
type idSet struct {
	names []string
	index map[string]int32
	// whole holds 1 + the number of each id that is a small whole number. Most
	// are, and a slice is several times faster than a map.
	whole []int32
	last  int32
	spelt map[string]string // for readWord, by lower case
}

// read returns the number of the id in a column of the current row.
func (s *idSet) read(r *delimited.Reader, col int) int32 {
	id, known := r.ID(col), len(s.names)
	if n := smallWhole(id); uint(n) < uint(len(s.whole)) && s.whole[n] != 0 {
		return s.whole[n] - 1 // nearly every row ends here, and is spared a call
	}
	n := s.add(id)
	if len(s.names) > known {
		checkLimit(r, len(s.names), maxIDs, "id")
		checkNotRounded(r, col, s.names[n])
	}
	return n
}

// spreadsheetNumber matches a long number as a spreadsheet shows and saves it.
var spreadsheetNumber = regexp.MustCompile(`^\d(?:[.,](\d+))?E\+(\d\d)$`)

// checkNotRounded fails on an id such as 9.78E+12, which has lost digits.
func checkNotRounded(r *delimited.Reader, col int, id string) {
	if len(id) < 5 || id[len(id)-3] != '+' {
		return
	}
	if parts := spreadsheetNumber.FindStringSubmatch(id); parts != nil {
		if exponent, _ := strconv.Atoi(parts[2]); len(parts[1]) < exponent {
			r.Fail(col, "the id %s is a long number that a spreadsheet has rounded, so different ids now look alike; "+
				"export the data again from its source, with this column formatted as text", id)
		}
	}
}

func (s *idSet) add(id string) int32 {
	next := int32(len(s.names))
	if n := smallWhole(id); n >= 0 {
		if n >= len(s.whole) {
			s.whole = append(s.whole, make([]int32, n+1-len(s.whole))...)
		}
		if s.whole[n] == 0 {
			s.names, s.whole[n] = append(s.names, strings.Clone(id)), next+1
		}
		return s.whole[n] - 1
	}
	if next > 0 && s.names[s.last] == id {
		return s.last
	}
	number, known := s.index[id]
	if !known {
		if s.index == nil {
			s.index = map[string]int32{}
		}
		id = strings.Clone(id)
		if composed(id) != id {
			number = s.add(composed(id))
		} else {
			number, s.names = next, append(s.names, id)
		}
		s.index[id] = number
	}
	s.last = number
	return number
}

// composed gives one spelling to text that Unicode can spell in two: macOS
// saves ü as u and an accent, and other systems as one character.
func composed(id string) string { return norm.NFC.String(id) }

// smallWhole returns the value of up to six digits with no leading zero, or -1.
func smallWhole(id string) int {
	if id == "" || len(id) > 6 || id[0] == '0' {
		return -1
	}
	n := 0
	for i := range len(id) {
		if id[i]-'0' > 9 {
			return -1
		}
		n = 10*n + int(id[i]-'0')
	}
	return n
}

// sorted returns the ids in natural order, and the new number for each old one.
func (s *idSet) sorted() (names []string, rank []int32) {
	order := make([]int32, len(s.names))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int { return CompareIDs(s.names[a], s.names[b]) })
	names, rank = make([]string, len(order)), make([]int32, len(order))
	for place, old := range order {
		names[place], rank[old] = s.names[old], int32(place)
	}
	return names, rank
}

// CompareIDs orders text with runs of digits taken as numbers: u2 before u10.
func CompareIDs(a, b string) int {
	for x, y := a, b; ; {
		if x == "" || y == "" {
			return cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(a, b))
		}
		i, j := leadingDigits(x), leadingDigits(y)
		if i == 0 || j == 0 {
			i, j = 1, 1
			if x[0] != y[0] {
				return cmp.Compare(x[0], y[0])
			}
		} else if m, n := strings.TrimLeft(x[:i], "0"), strings.TrimLeft(y[:j], "0"); m != n {
			return cmp.Or(cmp.Compare(len(m), len(n)), strings.Compare(m, n))
		}
		x, y = x[i:], y[j:]
	}
}

func leadingDigits(s string) int {
	n := 0
	for n < len(s) && s[n]-'0' <= 9 {
		n++
	}
	return n
}

// NumberedIDs returns the ids prefix1 to prefixN, for data that has none. The
// readers keep their order.
func NumberedIDs(prefix string, n int) []string {
	ids := make([]string, n)
	for i := range ids {
		ids[i] = prefix + strconv.Itoa(i+1)
	}
	return ids
}

// placesOf maps each id, composed, to its index.
func placesOf(ids []string) map[string]int {
	places := make(map[string]int, len(ids))
	for i, id := range ids {
		places[composed(id)] = i
	}
	return places
}

// renumber returns the ids in natural order, and changes numbers to match.
func (s *idSet) renumber(numbers []int) []string {
	names, rank := s.sorted()
	for i, old := range numbers {
		numbers[i] = int(rank[old])
	}
	return names
}

// readWord is read for a column of a few words that people type, such as
// classes. Two that differ only in letter case are surely a slip, and fail.
func (s *idSet) readWord(r *delimited.Reader, col int) int32 {
	known := len(s.names)
	n := s.read(r, col)
	if int(n) == known {
		if s.spelt == nil {
			s.spelt = map[string]string{}
		}
		word := s.names[n]
		if other, ok := s.spelt[strings.ToLower(word)]; ok {
			r.Fail(col, "%.40q is spelt %.40q above; keep to one spelling", word, other)
		}
		s.spelt[strings.ToLower(word)] = word
	}
	return n
}
