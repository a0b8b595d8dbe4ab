package dataset

import (
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/internal/delimited"
)

// featureReader collects the features of a table's rows. A column holds one, or a
// list of them such as "[0.5, -2]", as embeddings are kept in Parquet and JSON.
type featureReader struct {
	cols    []int
	lengths []int // of each column's lists, or 0
	width   int
	rows    int
	chunks  [][]float32 // so that growing copies nothing
}

func isList(cell string) bool { return strings.HasPrefix(cell, "[") && strings.HasSuffix(cell, "]") }

func listed(cell string) iter.Seq[string] {
	return strings.FieldsFuncSeq(strings.Trim(cell, "[]"), func(c rune) bool { return c == ',' || c <= ' ' })
}

func newFeatureReader(r *delimited.Reader, cols []int) *featureReader {
	f := &featureReader{cols: cols, lengths: make([]int, len(cols))}
	for i, col := range cols {
		if len(r.Head) > 0 && col < len(r.Head[0].Cells) && isList(r.Head[0].Cells[col]) {
			f.lengths[i] = len(slices.Collect(listed(r.Head[0].Cells[col])))
		}
		f.width += max(f.lengths[i], 1)
	}
	return f
}

// names returns a name for each feature, from the header if there is one.
func (f *featureReader) names(header []string) []string {
	if header == nil {
		return NumberedIDs("f", f.width)
	}
	var names []string
	for i, col := range f.cols {
		if f.lengths[i] == 0 {
			names = append(names, header[col])
		}
		names = append(names, NumberedIDs(header[col]+"_", f.lengths[i])...)
	}
	return names
}

// read adds the features of the current row.
func (f *featureReader) read(r *delimited.Reader) {
	if perChunk := entryChunk/max(f.width, 1) + 1; f.rows%perChunk == 0 {
		f.chunks = append(f.chunks, make([]float32, 0, min(f.rows, perChunk)*f.width))
	}
	data := f.chunks[len(f.chunks)-1]
	for i, col := range f.cols {
		if f.lengths[i] > 0 {
			data = appendList(data, r, col, f.lengths[i])
			continue
		}
		x, ok := r.Number(col)
		if !ok {
			r.Fail(col, "%.40q is not a number, as a feature must be", r.Cell(col))
		}
		data = append(data, float32(x))
	}
	f.chunks[len(f.chunks)-1] = data
	f.rows++
	checkLimit(r, f.rows*f.width, maxEntries, "value")
}

func appendList(data []float32, r *delimited.Reader, col, length int) []float32 {
	from := len(data)
	for text := range listed(r.Cell(col)) {
		x, err := strconv.ParseFloat(text, 64)
		if err != nil || !(math.Abs(x) <= maxVectorValue) {
			r.Fail(col, "value %d of the list, %.40q, is not a number of size %g at most", len(data)-from+1, text, maxVectorValue)
		}
		data = append(data, float32(x)+0) // never -0
	}
	if len(data)-from != length {
		r.Fail(col, "the list has %s, and the first row's has %d", delimited.Count(len(data)-from, "value"), length)
	}
	return data
}

func (f *featureReader) matrix() *algos.Matrix {
	return &algos.Matrix{Rows: f.rows, Cols: f.width, Data: slices.Concat(f.chunks...)}
}
