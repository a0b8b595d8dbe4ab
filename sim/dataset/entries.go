package dataset

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/internal/delimited"
)

// entryChunk is how many values are allocated at a time.
const entryChunk = 1 << 14

// entry is one observed cell.
type entry struct {
	row, col int32
	value    float32
}

// entries collects the cells of a file in any order, at 13 bytes each, and
// makes a sparse table of them.
type entries struct {
	chunks [][]entry // in chunks, so that growing copies nothing
	count  int
	steps  []byte // from each entry's line to the next one's, as varints
	line   int
}

// add records a cell from the current row of r.
func (e *entries) add(r *delimited.Reader, row, col int32, value float32) {
	if e.count%entryChunk == 0 {
		e.chunks = append(e.chunks, make([]entry, 0, min(e.count, entryChunk)))
	}
	last := &e.chunks[len(e.chunks)-1]
	*last = append(*last, entry{row, col, value})
	e.steps, e.line = binary.AppendUvarint(e.steps, uint64(r.Line-e.line)), r.Line
	e.count++
	checkLimit(r, e.count, maxEntries, "value")
}

// all yields the entries in the file's order.
func (e *entries) all(yield func(*entry) bool) {
	for _, chunk := range e.chunks {
		for i := range chunk {
			if !yield(&chunk[i]) {
				return
			}
		}
	}
}

// repeat is a cell that a file gives twice.
type repeat struct {
	entry
	first, second int // lines
}

// sparse returns the table. A cell given more than once takes the "first",
// "last" or "mean" of its values; under any other rule it is returned instead.
func (e *entries) sparse(rows, cols int, duplicates string) (*algos.Sparse, *repeat) {
	s := &algos.Sparse{Rows: rows, Cols: cols, Start: make([]int, rows+1), Index: make([]int32, e.count), Value: make([]float32, e.count)}
	for c := range e.all {
		s.Start[c.row+1]++
	}
	for i := range rows {
		s.Start[i+1] += s.Start[i]
	}
	end := slices.Clone(s.Start)
	for c := range e.all {
		s.Index[end[c.row]], s.Value[end[c.row]] = c.col, c.value
		end[c.row]++
	}
	sorter := rowSorter{cols: cols}
	kept := 0
	for i := range rows {
		index, value := s.Index[s.Start[i]:end[i]], s.Value[s.Start[i]:end[i]]
		sorter.sort(index, value)
		s.Start[i] = kept
		for from, to := 0, 0; from < len(index); from = to {
			for to++; to < len(index) && index[to] == index[from]; {
				to++
			}
			v := value[from]
			switch {
			case to == from+1 || duplicates == "first":
			case duplicates == "last":
				v = value[to-1]
			case duplicates == "mean":
				sum := 0.0
				for _, x := range value[from:to] {
					sum += float64(x)
				}
				v = float32(sum / float64(to-from))
			default:
				return nil, e.locate(int32(i), index[from])
			}
			s.Index[kept], s.Value[kept] = index[from], v
			kept++
		}
	}
	s.Start[rows], s.Index, s.Value = kept, s.Index[:kept], s.Value[:kept]
	return s, nil
}

// lines yields the entries with their lines.
func (e *entries) lines(yield func(int, *entry) bool) {
	line, steps := 0, e.steps
	for c := range e.all {
		step, n := binary.Uvarint(steps)
		line, steps = line+int(step), steps[n:]
		if !yield(line, c) {
			return
		}
	}
}

// locate finds the first two lines that give a cell. Second is 0 if only one does.
func (e *entries) locate(row, col int32) *repeat {
	found := &repeat{entry: entry{row: row, col: col}}
	for line, c := range e.lines {
		switch {
		case c.row != row || c.col != col:
		case found.first == 0:
			found.first = line
		default:
			found.second = line
			return found
		}
	}
	return found
}

// rowSorter sorts a row's cells by column, keeping the order of equal ones.
type rowSorter struct {
	cols   int
	values []float32
	keys   []uint64
	marks  []uint64 // a bit for each column
}

func (s *rowSorter) sort(index []int32, value []float32) {
	// A sweep over a word of marks costs about a sixteenth of sorting a cell.
	if slices.IsSorted(index) || s.cols/64 < 16*len(index) && s.sweep(index, value) {
		return
	}
	s.keys, s.values = s.keys[:0], append(s.values[:0], value...)
	for i, col := range index {
		s.keys = append(s.keys, uint64(col)<<32|uint64(i))
	}
	slices.Sort(s.keys)
	for i, key := range s.keys {
		index[i], value[i] = int32(key>>32), s.values[uint32(key)]
	}
}

// sweep spreads the row out and collects it again. It gives up, leaving the row
// as it was, if a column comes twice.
func (s *rowSorter) sweep(index []int32, value []float32) bool {
	s.marks = append(s.marks[:0], make([]uint64, s.cols/64+1)...)
	s.values = slices.Grow(s.values[:0], s.cols)[:s.cols]
	for i, col := range index {
		word, bit := &s.marks[col>>6], uint64(1)<<(col&63)
		if *word&bit != 0 {
			return false
		}
		*word, s.values[col] = *word|bit, value[i]
	}
	i := 0
	for at, word := range s.marks {
		for ; word != 0; word &= word - 1 {
			col := 64*at + bits.TrailingZeros64(word)
			index[i], value[i] = int32(col), s.values[col]
			i++
		}
	}
	return true
}
