package dataset

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/internal/suggest"
	"github.com/cbirlab/cbirlab/sim"
)

// QueryLog is a trace read from a file.
type QueryLog struct {
	// Patterns holds the distinct queries, in the order that they first appear.
	Patterns []retrieval.Pattern
	// Times is nil unless it was asked for. Patterns then holds every query, and
	// Times the earliest time of each.
	Times []float64
	// Skipped counts the rows that were left out because the table lacks their image.
	Skipped int
	// Summary says in one line what was read.
	Summary string
}

// ReadTrace reads the columns query and image, and perhaps freq and relevance. The
// rows of one query list the images that its user marked, the query image first. A
// row whose relevance is 0 or less is not marked, and one whose image is not among
// images is skipped. A query's frequency is 1 unless some of its rows give one.
// Queries with the same query image and the same images merge, and their
// frequencies add.
func ReadTrace(path string, images []string, format Format) (*QueryLog, error) {
	f, err := readTraceFile(path, format, knownImages(images), false)
	return f.log(nil, len(images)), err
}

// traceIDs numbers the images that traces name: by a table's rows if there is one,
// and otherwise as they appear.
type traceIDs struct {
	table  []string
	places map[string]int
	found  idSet
}

func knownImages(images []string) *traceIDs {
	return &traceIDs{table: images, places: placesOf(images)}
}

// read returns the image in a column of the current row, or -1.
func (t *traceIDs) read(r *delimited.Reader, col int) int {
	if t.places == nil {
		return int(t.found.read(r, col))
	}
	return t.place(r.ID(col))
}

func (t *traceIDs) place(id string) int {
	i, known := t.places[id]
	if !known {
		i, known = t.places[composed(id)]
	}
	if !known {
		return -1
	}
	return i
}

// traceFile is a trace being read.
type traceFile struct {
	*delimited.Reader
	query, image, freq, relevance, time int // columns, or -1

	queries   idSet
	patterns  []retrieval.Pattern // Query is -1 until a row gives an image
	lines     []int               // the first of each query
	freqLines []int
	times     []float64

	rows, unmarked, skipped int
	firstSkipped            delimited.Row // its line, and its image
}

func readTraceFile(path string, format Format, ids *traceIDs, withTimes bool) (*traceFile, error) {
	options := format.options(traceColumnsFlag, queryColumn, imageColumn, freqColumn, relevanceColumn, timeColumn)
	return delimited.Read(path, options, func(r *delimited.Reader) (*traceFile, error) {
		f := &traceFile{Reader: r}
		f.placeColumns(ids)
		var times *timeReader
		if withTimes {
			times = newTimeReader(r, f.time, "data.trace_columns")
		}
		for r.Next() {
			f.readRow(ids, times)
		}
		// Rows may name photos that have since been deleted. If nearly all do, the
		// trace belongs to another table.
		switch {
		case f.rows == 0:
			return nil, r.ErrorAt(0, -1, "found no queries")
		case r.Err() != nil:
			return nil, r.Err()
		case 10*f.skipped > 9*f.rows || f.skipped+f.unmarked == f.rows:
			id := f.firstSkipped.Cells[0]
			return nil, r.ErrorAt(f.firstSkipped.Line, f.image, "image %.80q is not in the image table; %s The table lacks the images of %d of the trace's %s",
				id, suggest.Hint(id, ids.table), f.skipped, delimited.Count(f.rows, "row"))
		}
		return f, nil
	})
}

func (f *traceFile) readRow(ids *traceIDs, times *timeReader) {
	f.rows++
	checkLimit(f.Reader, f.rows, maxEntries, "row")
	q, image := int(f.queries.read(f.Reader, f.query)), ids.read(f.Reader, f.image)
	first := q == len(f.patterns)
	if first {
		f.patterns = append(f.patterns, retrieval.Pattern{Query: -1, Freq: 1})
		f.lines, f.freqLines = append(f.lines, f.Line), append(f.freqLines, 0)
	}
	if times != nil {
		if first {
			f.times = append(f.times, math.Inf(1))
		}
		f.times[q] = min(f.times[q], times.read(f.Reader))
	}
	switch p := &f.patterns[q]; {
	case image < 0:
		f.skipped++
		if f.skipped == 1 {
			f.firstSkipped = delimited.Row{Line: f.Line, Cells: []string{strings.Clone(f.Cell(f.image))}}
		}
	case f.isMarked(first):
		p.Images = append(p.Images, image)
		p.Query = p.Images[0]
	default:
		f.unmarked++
	}
	f.readFreq(q)
}

// isMarked reads the current row's relevance. A query's first row needs none.
func (f *traceFile) isMarked(first bool) bool {
	if f.relevance < 0 || first && delimited.IsHole(f.Cell(f.relevance)) {
		return true
	}
	marked, ok := yesOrNo(f.Cell(f.relevance))
	if !ok {
		var x float64
		x, ok = f.Number(f.relevance)
		marked = x > 0
	}
	if !ok {
		f.Fail(f.relevance, "%.40q is not a number, yes or no; if the column does not say which images were marked, give --trace-columns relevance=none (data.trace_columns)", f.Cell(f.relevance))
	} else if first && !marked {
		f.Fail(f.relevance, "the first row of a query is its query image, and this one is judged not relevant; put the query image first")
	}
	return marked
}

func (f *traceFile) readFreq(q int) {
	if f.freq < 0 || f.freq >= len(f.Cells) || delimited.IsHole(f.Cells[f.freq]) {
		return
	}
	x, ok := f.Number(f.freq)
	p := &f.patterns[q]
	if !ok || x < 1e-18 {
		f.Fail(f.freq, "%.40q is not a number above 0; if the column says which images were marked, give --trace-columns relevance=%d (data.trace_columns)", f.Cells[f.freq], f.freq+1)
	} else if f.freqLines[q] > 0 && x != p.Freq {
		f.Fail(f.freq, "query %.40q has the frequency %g here and %g on %s; a query has one", f.queries.names[q], x, p.Freq, f.Where(f.freqLines[q]))
	}
	p.Freq, f.freqLines[q] = x, f.Line
}

// log returns the trace, or nil for no file. Unless rank is nil, it gives each
// image a new number.
func (f *traceFile) log(rank []int32, images int) *QueryLog {
	if f == nil {
		return nil
	}
	log := &QueryLog{Patterns: f.patterns[:0], Times: f.times[:0], Skipped: f.skipped}
	for q, p := range f.patterns {
		if p.Query < 0 {
			continue
		}
		if rank != nil {
			p.Query = int(rank[p.Query])
			for k, i := range p.Images {
				p.Images[k] = int(rank[i])
			}
		}
		slices.Sort(p.Images)
		p.Images = slices.Compact(p.Images)
		log.Patterns = append(log.Patterns, p)
		if f.times != nil {
			log.Times = append(log.Times, f.times[q])
		}
	}
	counts := delimited.Count(len(log.Patterns), "query")
	if f.times == nil {
		log.Patterns = sim.MergePatterns(log.Patterns)
		counts += fmt.Sprintf(", %d distinct", len(log.Patterns))
	}
	if f.freq < 0 {
		f.Note("no freq column")
	}
	if f.relevance >= 0 {
		f.Note("%s not marked in %s", delimited.Count(f.unmarked, "row"), f.Label(f.relevance))
	}
	if f.skipped > 0 {
		f.Note("skipped %s whose image is not in the table, such as %.80q on %s",
			delimited.Count(f.skipped, "row"), f.firstSkipped.Cells[0], f.Where(f.firstSkipped.Line))
	}
	log.Summary = f.Describe("%s, reaching %d of %s", counts, countAccessed(log.Patterns, images), delimited.Count(images, "image"))
	return log
}

// checkApart refuses a test trace that has a query of the training trace: one with
// the same id and the same images. Under another id it is only a repeat.
func (f *traceFile) checkApart(train *traceFile) error {
	images := func(p retrieval.Pattern) []int { return slices.Compact(slices.Sorted(slices.Values(p.Images))) }
	places := placesOf(train.queries.names)
	for q, id := range f.queries.names {
		p := f.patterns[q]
		if k, ok := places[id]; ok && p.Query >= 0 && p.Query == train.patterns[k].Query && slices.Equal(images(p), images(train.patterns[k])) {
			return f.ErrorAt(f.lines[q], -1, "query %.40q, with the same images, is also on %s of the training trace; the two files must not overlap",
				id, train.Where(train.lines[k]))
		}
	}
	return nil
}

func countAccessed(patterns []retrieval.Pattern, images int) int {
	accessed, n := make([]bool, images), 0
	for _, p := range patterns {
		for _, i := range p.Images {
			if !accessed[i] {
				accessed[i], n = true, n+1
			}
		}
	}
	return n
}

// WriteTrace writes patterns as the queries q1, q2 and so on.
func WriteTrace(w io.Writer, patterns []retrieval.Pattern, images []string) error {
	out := delimited.NewWriter(w)
	out.Header("query", "image", "freq")
	for k, p := range patterns {
		query := "q" + strconv.Itoa(k+1)
		row := func(i int) {
			out.Text(query)
			out.Text(images[i])
			out.Float(p.Freq)
			out.End()
		}
		row(p.Query)
		for _, i := range p.Images {
			if i != p.Query {
				row(i)
			}
		}
	}
	return out.Flush()
}
