package dataset

import (
	"encoding/binary"
	"io"
	"slices"
	"strconv"

	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/internal/suggest"
)

// QueryLog is a trace read from a file.
type QueryLog struct {
	// Patterns holds the distinct queries, in the order that they first appear.
	Patterns []retrieval.Pattern
	// Summary says in one line what was read.
	Summary string
}

// ReadTrace reads the columns query, image and perhaps freq. The rows of one
// query list its images, the query image first; each must be one of images.
// A query's frequency is 1 unless some of its rows give one. Queries with the
// same query image and the same images merge, and their frequencies add.
func ReadTrace(path string, images []string) (*QueryLog, error) {
	return delimited.Read(path, func(r *delimited.Reader) (*QueryLog, error) {
		places := placesOf(images)
		query, image, freq := traceHeader(r, places)
		var queries idSet
		var patterns []retrieval.Pattern
		var freqLines []int
		for rows := 1; r.Next(); rows++ {
			q, id := int(queries.read(r, query)), r.ID(image)
			i, known := places[id]
			if !known {
				i, known = places[composed(id)]
			}
			if !known {
				r.Fail(image, "image %.80q is not in the image table; %s", id, suggest.Hint(id, images))
			}
			checkLimit(r, rows, maxEntries, "row")
			if q == len(patterns) {
				patterns, freqLines = append(patterns, retrieval.Pattern{Query: i, Freq: 1}), append(freqLines, 0)
			}
			p := &patterns[q]
			p.Images = append(p.Images, i)
			if freq < 0 || freq >= len(r.Cells) || delimited.IsHole(r.Cells[freq]) {
				continue
			}
			x, ok := r.Number(freq)
			if !ok || x < 1e-18 {
				r.Fail(freq, "%.40q is not a number above 0", r.Cells[freq])
			} else if freqLines[q] > 0 && x != p.Freq {
				r.Fail(freq, "query %.40q has the frequency %g here and %g on line %d; a query has one", queries.names[q], x, p.Freq, freqLines[q])
			}
			p.Freq, freqLines[q] = x, r.Line
		}
		if len(patterns) == 0 {
			return nil, r.ErrorAt(0, -1, "found no queries")
		}
		if freq < 0 {
			r.Note("no freq column")
		}
		log := &QueryLog{Patterns: mergeIdentical(patterns)}
		log.Summary = r.Describe("%s, %d distinct, reaching %d of %s", delimited.Count(len(patterns), "query"), len(log.Patterns),
			countAccessed(log.Patterns, len(images)), delimited.Count(len(images), "image"))
		return log, nil
	})
}

// traceHeader returns the places of the columns; freq is -1 if there is none.
func traceHeader(r *delimited.Reader, images map[string]int) (query, image, freq int) {
	if at := r.Find(queryColumn, imageColumn); at != nil {
		freq = r.Place(freqColumn)
		return at[0], at[1], freq
	}
	r.SkipTitles()
	first := r.Head[0].Cells
	columns := []delimited.Column{queryColumn, imageColumn}
	if len(first) > 2 && r.Any(0, 2, delimited.IsNumber) && !r.Any(0, 2, isTimestamp) {
		columns = append(columns, freqColumn)
	}
	// Unless it has a name for the frequency, a first row that names an unknown
	// image is a fault, not a header.
	at := append(r.Columns(func([]string) bool {
		_, known := images[composed(first[1])]
		return !known && len(columns) > 2 && delimited.IsText(first[2])
	}, columns...), -1)
	return at[0], at[1], at[2]
}

// mergeIdentical sorts each pattern's images and merges equal patterns, in place.
func mergeIdentical(patterns []retrieval.Pattern) []retrieval.Pattern {
	merged, seen := patterns[:0], map[string]int{}
	var key []byte
	for _, p := range patterns {
		slices.Sort(p.Images)
		p.Images = slices.Compact(p.Images)
		key = binary.AppendUvarint(key[:0], uint64(p.Query))
		for _, i := range p.Images {
			key = binary.AppendUvarint(key, uint64(i))
		}
		if k, ok := seen[string(key)]; ok {
			merged[k].Freq += p.Freq
		} else {
			seen[string(key)], merged = len(merged), append(merged, p)
		}
	}
	return merged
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
