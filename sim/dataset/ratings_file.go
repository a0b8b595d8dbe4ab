package dataset

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/internal/delimited"
)

// ratingsFile is a file of ratings being read.
type ratingsFile struct {
	*delimited.Reader
	opt     RatingsOptions
	missing []float64 // the numbers among opt.MissingValues

	// The first rows are tried in both layouts, and layout names the one that is read.
	long                 longLayout
	wide                 wideLayout
	longFlags, wideFlags string
	layout               string

	users, items *idSet // a test file shares them with its training file
	pairs        bool   // the file has no ratings, so each is 1
	cells        entries
	times        []float64 // of each entry, if opt.Times is set
	ends         extremes
}

func readRatingsFile(path string, opt RatingsOptions, users, items *idSet) (*ratingsFile, error) {
	format := Format{opt.Columns, opt.Encoding}.options(columnsFlag, userColumn, itemColumn, ratingColumn, timeColumn)
	return delimited.Read(path, format, func(r *delimited.Reader) (*ratingsFile, error) {
		f := &ratingsFile{Reader: r, opt: opt, users: users, items: items, ends: newExtremes()}
		for _, text := range opt.MissingValues {
			if x, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(text), ",", ".", 1), 64); err == nil {
				f.missing = append(f.missing, x)
			}
		}
		f.read()
		if f.cells.count == 0 {
			return nil, r.ErrorAt(0, -1, "found no ratings")
		}
		return f, nil
	})
}

func (f *ratingsFile) mergesRepeats() bool {
	return f.opt.Duplicates != "" && f.opt.Duplicates != "error"
}

// readLong reads a long file. With needsRepeat, some user must have two rows.
func (f *ratingsFile) readLong(needsRepeat bool) {
	l := f.long
	f.layout, f.pairs = "long", l.rating < 0
	switch {
	case f.pairs:
		f.Note("%s and %s with no ratings, so each pair is 1", f.Label(l.user), f.Label(l.item))
	case f.Names == nil:
		f.Note("long")
	default:
		f.Note("columns %.40q, %.40q, %.40q", f.Names[l.user], f.Names[l.item], f.Names[l.rating])
	}
	f.NoteUnused(l.user, l.item, l.rating, l.time)
	var times *timeReader
	if f.opt.Times {
		times = newTimeReader(f.Reader, l.time, "data.columns")
	}
	header, rows := f.Row, 0
	for ; f.Next(); rows++ {
		user, item := f.users.read(f.Reader, l.user), f.items.read(f.Reader, l.item)
		if f.pairs {
			f.record(user, item, 1, -1)
		} else {
			f.add(user, item, l.rating)
		}
		if times != nil && len(f.times) < f.cells.count {
			f.times = append(f.times, times.read(f.Reader))
		}
	}
	f.Row = header
	f.checkLong(rows, needsRepeat)
}

// footers are what a spreadsheet calls a row that sums up the others.
var footers = []string{"total", "totals", "grandtotal", "sum", "mean", "average"}

func (f *ratingsFile) readWide() {
	w := f.wide
	f.layout = "wide"
	// A second row for an id is otherwise the sign of a long file.
	mayRepeat := f.opt.Layout == "wide" || f.mergesRepeats() && f.long.misfit != "" && w.remarks == nil && userColumn.In(f.Names) >= 0
	rowIDs, columnIDs, noun, note := f.users, f.items, "item", "wide"
	if w.byItem {
		rowIDs, columnIDs, noun, note = f.items, f.users, "user", "wide, with a row for each item"
	}
	f.Note("%s", note)
	f.NoteUnused(append([]int{w.id}, w.ratings...)...)
	f.EveryColumn = !f.Told(ratingColumn)
	if f.opt.Times {
		f.Fail(-1, "a temporal split needs times, and a wide file has none")
	}
	columns, places := make([]int32, len(w.ratings)), map[int32]int{}
	for i, col := range w.ratings {
		id := strconv.Itoa(i + 1)
		if f.Names != nil {
			id = f.Names[col]
		}
		checkNotRounded(f.Reader, col, id)
		columns[i] = columnIDs.add(id)
		if first, ok := places[columns[i]]; id == "" {
			f.Fail(col, "the column has no %s's id above it", noun)
		} else if ok {
			f.Fail(col, "column %d has the same %s", first+1, noun)
		}
		places[columns[i]] = col
	}
	var row int32
	rows, line, seen := 0, 0, map[int32]bool{}
	for ; f.Next(); rows++ {
		if w.id < 0 {
			row = rowIDs.add(strconv.Itoa(rows + 1))
		} else {
			row = rowIDs.read(f.Reader, w.id)
		}
		if seen[row] && !mayRepeat {
			f.refuse("its other columns may hold ratings too",
				fmt.Sprintf("%.40q has a second row here, which also calls for data.duplicates (--duplicates)", rowIDs.names[row]))
		}
		seen[row] = true
		w.remarks.check(f.Reader)
		for i, col := range w.ratings {
			switch {
			case f.Cell(col) == "":
			case w.byItem:
				f.add(columns[i], row, col)
			default:
				f.add(row, columns[i], col)
			}
		}
		line = f.Line
	}
	if rows > 1 && f.Err() == nil && slices.Contains(footers, delimited.Fold(rowIDs.names[row])) {
		f.Line = line
		f.Fail(w.id, "the last row, %q, seems to sum up the others; remove it, or move it up if it does not", rowIDs.names[row])
	}
}

// isHole reports whether a cell's text means "not rated".
func (f *ratingsFile) isHole(cell string) bool {
	return delimited.IsHole(cell) || slices.ContainsFunc(f.opt.MissingValues, func(text string) bool { return strings.EqualFold(text, cell) })
}

// add records the rating in a column of the current row, unless it is a hole.
func (f *ratingsFile) add(user, item int32, col int) {
	x, ok := f.Number(col)
	if !ok {
		if cell := f.Cell(col); !f.isHole(cell) {
			f.Fail(col, `%.40q is not a number; if it means "not rated", list it in data.missing_values (--missing-values)`, cell)
		}
	} else if !slices.Contains(f.missing, x) {
		f.record(user, item, x, col)
	}
}

func (f *ratingsFile) record(user, item int32, x float64, col int) {
	if f.opt.Range != [2]float64{} && (x < f.opt.Range[0] || x > f.opt.Range[1]) {
		f.Fail(col, `%g is outside data.range (--range), %g to %g; if it means "not rated", list it in data.missing_values (--missing-values)`,
			x, f.opt.Range[0], f.opt.Range[1])
	}
	f.ends.low.note(-x, f.Line, col)
	f.ends.high.note(x, f.Line, col)
	f.cells.add(f.Reader, user, item, float32(x))
}

// table returns the file's ratings, unscaled, given the sorted ids and the new
// number of each.
func (f *ratingsFile) table(t *Ratings, userRank, itemRank []int32) (*algos.Sparse, error) {
	for c := range f.cells.all {
		c.row, c.col = userRank[c.row], itemRank[c.col]
	}
	rule := f.opt.Duplicates
	if f.pairs && !f.mergesRepeats() {
		rule = "first" // the same pair twice is no contradiction
	}
	cells, twice := f.cells.sparse(len(t.Users), len(t.Items), rule)
	if twice != nil {
		return nil, f.ErrorAt(twice.second, -1, "user %.40q already rated item %.40q on %s; set data.duplicates (--duplicates) to first, last or mean",
			t.Users[twice.row], t.Items[twice.col], f.Where(twice.first))
	}
	if merged := f.cells.count - len(cells.Value); merged > 0 {
		f.Note("%s merged (%s)", delimited.Count(merged, "repeat"), rule)
	}
	return cells, nil
}

// timesOf returns the time of each of the cells. A rating that was given twice has
// the time of the one that was kept, a mean the latest, and a pair the earliest.
func (f *ratingsFile) timesOf(cells *algos.Sparse) []float64 {
	times := slices.Repeat([]float64{math.NaN()}, len(cells.Value))
	next := f.times
	for c := range f.cells.all {
		at, _ := find(cells, c.row, c.col)
		old, x := times[at], next[0]
		if math.IsNaN(old) || f.opt.Duplicates == "last" || f.opt.Duplicates == "mean" && x > old || !f.mergesRepeats() && x < old {
			times[at] = x
		}
		next = next[1:]
	}
	return times
}

// find returns the place of a cell among a table's values.
func find(s *algos.Sparse, row, col int32) (at int, found bool) {
	index, _ := s.Row(int(row))
	at, found = slices.BinarySearch(index, col)
	return s.Start[row] + at, found
}
