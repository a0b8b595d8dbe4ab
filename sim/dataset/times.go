package dataset

import (
	"strconv"
	"strings"
	"time"

	"github.com/cbirlab/cbirlab/internal/delimited"
)

// isoLayouts are the forms of ISO 8601 that are read. Any may have a fraction of a
// second, and a time with no zone is in UTC.
var isoLayouts = []string{time.DateOnly, "2006-01-02T15:04:05", time.RFC3339, "2006-01-02T15:04", "2006-01-02T15:04Z07:00",
	"2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04:05 Z0700", "2006-01-02T15:04:05 UTC"}

// parseDate returns the seconds from 1970 to an ISO date.
func parseDate(cell string) (float64, bool) {
	if len(cell) < len(time.DateOnly) || cell[4] != '-' {
		return 0, false
	}
	if len(cell) > 10 && cell[10] == ' ' {
		cell = strings.Replace(cell, " ", "T", 1)
	}
	for _, layout := range isoLayouts {
		if (layout == time.DateOnly) != (len(cell) == len(time.DateOnly)) {
			continue
		}
		if t, err := time.Parse(layout, cell); err == nil {
			return float64(t.Unix()) + float64(t.Nanosecond())/1e9, true
		}
	}
	return 0, false
}

// isTime reports whether a cell is an ISO date, or a number too large for a
// rating, such as 19980401 or the seconds since 1970.
func isTime(cell string) bool {
	if x, err := strconv.ParseFloat(cell, 64); err == nil {
		return x >= 1e7
	}
	return isDate(cell)
}

func isDate(cell string) bool {
	_, ok := parseDate(cell)
	return ok
}

// timeReader reads a column that holds numbers alone, or ISO dates alone.
type timeReader struct {
	col            int
	numbers, dates bool // that have been seen
}

// newTimeReader fails if the column is -1.
func newTimeReader(r *delimited.Reader, col int, option string) *timeReader {
	if col < 0 {
		r.Refuse("a temporal split needs times, and the file has no column of them",
			"Name one timestamp, time or date, or give it the role time in "+option+".")
	}
	return &timeReader{col: col}
}

// read returns the time of the current row.
func (t *timeReader) read(r *delimited.Reader) float64 {
	cell := r.Cell(t.col)
	x, ok := parseDate(cell)
	if ok {
		t.dates = true
	} else if n, err := strconv.ParseInt(cell, 10, 64); err == nil { // nanoseconds are past the limit of other numbers
		x, ok, t.numbers = float64(n), true, true
	} else {
		x, ok = r.Number(t.col)
		t.numbers = true
	}
	if !ok {
		r.Fail(t.col, "%.40q is neither a number nor an ISO date such as 2024-01-31 or 2024-01-31T09:30:00", cell)
	} else if t.numbers && t.dates {
		r.Fail(t.col, "the column holds both numbers and dates; keep to one")
	}
	return x
}
