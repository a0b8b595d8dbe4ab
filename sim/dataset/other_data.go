package dataset

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/cbirlab/cbirlab/internal/delimited"
)

// Tables hold numbers that are neither ratings nor features: ids, times, ages and
// averages. The tests here find such columns in the first rows. They never drop
// one: the file is refused until the user says which columns are meant.

var (
	idName = regexp.MustCompile(`^(?i:[ui]?id|item|user|isbn)$|[ _.-](?i:id)$|[a-z]I[dD]$`)

	notRatings = delimited.Column{"age", "sex", "gender", "year", "zip", "zipcode", "income", "occupation", "duration", "category",
		"average", "avg", "mean", "median", "total", "sum", "averagerating", "avgrating", "meanrating", "averagescore", "meanscore", "totalscore"}
	// notItems may head the ratings of a long file, but not one item's in a wide file.
	notItems    = delimited.Column{"rating", "count", "nrated", "nrating", "numrating", "finished", "progress", "status"}
	notFeatures = delimited.Column{"id", "index", "idx", "row", "no", "number", "target", "fold", "split", "cluster", "year", "shard", "server", "site", "folder",
		"width", "height", "bbox"}
)

// namesID reports whether a header says that its column holds ids.
func namesID(name string) bool {
	folded := delimited.Fold(name)
	return idName.MatchString(delimited.WithoutSuffix(name)) ||
		len(folded) > 2 && folded[len(folded)-2:] == "id" && isNamed(folded, userColumn, itemColumn, rowsOfItems)
}

func isNamed(name string, columns ...delimited.Column) bool {
	return slices.ContainsFunc(columns, func(c delimited.Column) bool { return c.In([]string{name}) == 0 })
}

// namesItems reports whether a column's header says that it holds items.
func (f *ratingsFile) namesItems(col int) bool {
	return f.Names != nil && isNamed(f.Names[col], itemColumn, rowsOfItems)
}

// holdsOtherData reports whether a column's header or its cells show that it holds
// no ratings.
func (f *ratingsFile) holdsOtherData(col int) bool {
	return f.Names != nil && (namesID(f.Names[col]) || isNamed(f.Names[col], notRatings, timeColumn)) ||
		holdsTimes(f.Reader, col) || !f.Any(0, col, delimited.IsNumber) && f.Any(0, col, func(cell string) bool { return !f.isHole(cell) })
}

// countsRows reports whether a column numbers four or more rows.
func countsRows(r *delimited.Reader, col int) bool {
	x := r.Numbers(col)
	for i := range x {
		if x[i] != math.Floor(x[0])+float64(i) {
			return false
		}
	}
	return len(x) >= 4
}

// holdsTimes reports whether a column has times and nothing else.
func holdsTimes(r *delimited.Reader, col int) bool {
	return r.Any(0, col, isTime) && !r.Any(0, col, func(cell string) bool { return !isTime(cell) && !delimited.IsHole(cell) })
}

// holdsFractions reports whether a column has a number that is not whole.
func holdsFractions(r *delimited.Reader, col int) bool {
	return slices.ContainsFunc(r.Numbers(col), func(x float64) bool { return x-math.Floor(x) > 0 })
}

// columnSample describes the numbers in the first rows of a column.
type columnSample struct {
	col               int
	low, median, high float64
	full              bool // half of its cells or more are numbers, as with any id or age
}

// siftRatings parts a wide file's columns into ratings and odd ones: those with the
// name of something else, with a scale of their own, or with the others' mean or sum.
func (f *ratingsFile) siftRatings(cols []int) (ratings, odd []int) {
	var samples []columnSample
	for _, col := range cols {
		x := slices.DeleteFunc(f.Numbers(col), func(x float64) bool { return math.IsNaN(x) || slices.Contains(f.missing, x) })
		slices.Sort(x)
		full := 2*f.CountIf(0, col, func(cell string) bool { return !f.isHole(cell) }) >= len(f.Head)
		if full && (f.holdsOtherData(col) || f.Names != nil && isNamed(f.Names[col], notItems)) || holdsTimes(f.Reader, col) {
			odd = append(odd, col)
		} else if len(x) > 0 {
			samples = append(samples, columnSample{col, x[0], x[len(x)/2], x[len(x)-1], 2*len(x) >= len(f.Head)})
		}
	}
	// The lower half of the columns sets the scale, and each further one widens it
	// unless it lies further above than the scale is wide.
	slices.SortStableFunc(samples, func(a, b columnSample) int { return cmp.Compare(a.median, b.median) })
	low, high := math.Inf(1), math.Inf(-1)
	for i, s := range samples {
		if i > 0 && i >= len(samples)/2 && s.full && s.median > max(2*high-low, 10) && s.median > f.opt.Range[1] && !isUsualCode(s.median) {
			odd = append(odd, s.col)
		} else {
			low, high = min(low, s.low), max(high, s.high)
		}
	}
	slices.Sort(odd)
	ratings = slices.DeleteFunc(cols, func(col int) bool {
		_, isOdd := slices.BinarySearch(odd, col)
		return isOdd
	})
	if f.lastSumsUp(ratings) {
		return ratings[:len(ratings)-1], append(odd, ratings[len(ratings)-1])
	}
	return ratings, odd
}

// lastSumsUp reports whether the last of four or more columns is the mean or the
// sum of the others, to one decimal, in each of three or more rows.
func (f *ratingsFile) lastSumsUp(cols []int) bool {
	if len(cols) < 4 {
		return false
	}
	sums, counts := make([]float64, len(f.Head)), make([]float64, len(f.Head))
	for _, col := range cols[:len(cols)-1] {
		for i, x := range f.Numbers(col) {
			if !math.IsNaN(x) {
				sums[i], counts[i] = sums[i]+x, counts[i]+1
			}
		}
	}
	isMean, isSum, telling := true, true, 0
	before := f.Numbers(cols[len(cols)-2])
	for i, x := range f.Numbers(cols[len(cols)-1]) {
		if counts[i] > 0 {
			mean := sums[i] / counts[i]
			isMean, isSum = isMean && math.Abs(x-mean) <= 0.0501, isSum && math.Abs(x-sums[i]) <= 0.0501
			if before[i] != mean { // a row of equal ratings shows nothing
				telling++
			}
		}
	}
	return (isMean || isSum) && len(f.Head) >= 3 && telling >= 2
}

// plainFeatures returns those of an image table's columns that are not named as
// something else, and do not count the rows or hold times.
func plainFeatures(r *delimited.Reader, cols []int) []int {
	fractions := slices.ContainsFunc(cols, func(col int) bool { return holdsFractions(r, col) })
	return slices.DeleteFunc(slices.Clone(cols), func(col int) bool {
		if r.Names != nil && (namesID(r.Names[col]) || isNamed(r.Names[col], notFeatures, timeColumn, conceptColumn, databaseColumn, imageColumn)) {
			return true
		}
		return fractions && (countsRows(r, col) || holdsTimes(r, col))
	})
}

// remarks are columns of text, such as names or comments, among the columns of
// numbers in a table with a header.
type remarks []int

// withoutRemarks takes the remarks out of cols.
func withoutRemarks(r *delimited.Reader, cols []int, isHole func(string) bool) (numbers []int, text remarks) {
	// A cell such as "4 stars" is a number gone wrong, and must not be skipped.
	isWords := func(cell string) bool {
		cell = strings.TrimLeft(cell, `[{"'/.`)
		return !isHole(cell) && strings.IndexFunc(cell, unicode.IsLetter) == 0
	}
	for _, col := range cols {
		if r.Names != nil && r.Any(0, col, isWords) && r.AllText(0, col) {
			text = append(text, col)
		} else {
			numbers = append(numbers, col)
		}
	}
	return numbers, text
}

// check fails if the current row has a number among the remarks.
func (m remarks) check(r *delimited.Reader) {
	for _, col := range m {
		if col < len(r.Cells) && delimited.IsNumber(r.Cells[col]) {
			r.Fail(col, "the column has a number here and text above; keep to one, or remove the column")
		}
	}
}
