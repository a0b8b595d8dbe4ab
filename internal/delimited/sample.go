package delimited

import (
	"math"
	"slices"
)

// sampleRows is how many rows decide a file's separator, header and layout.
const sampleRows = 200

// sample reads the first rows. If an error stops it, last holds that line.
func sample(next rows) (head []Row, last Row, err error) {
	for cells := 0; len(head) < sampleRows && cells < 4*maxColumns; cells += len(last.Cells) {
		last, err = next()
		if err != nil {
			break
		}
		head = append(head, Row{last.Line, slices.Clone(last.Cells)})
	}
	return head, last, err
}

// longestRun finds the longest run of rows with the same number of cells, two
// or more. Of equal runs it takes the last, since titles come first.
func longestRun(rows []Row) (width, length int) {
	run := 0
	for i, row := range rows {
		run++
		if i > 0 && len(row.Cells) != len(rows[i-1].Cells) {
			run = 1
		}
		if len(row.Cells) > 1 && run >= length {
			width, length = len(row.Cells), run
		}
	}
	return width, length
}

// AllText reports whether a column of Head[from:] has text and no numbers.
func (r *Reader) AllText(from, col int) bool {
	return r.Any(from, col, IsText) && !r.Any(from, col, IsNumber)
}

// Unique reports whether a column has no value twice in Head[from:].
func (r *Reader) Unique(from, col int) bool {
	seen := map[string]bool{}
	return !r.Any(from, col, func(cell string) bool {
		before := seen[cell]
		seen[cell] = true
		return before
	})
}

// Any reports whether test holds for some cell of a column in Head[from:].
func (r *Reader) Any(from, col int, test func(cell string) bool) bool {
	return slices.ContainsFunc(r.Head[from:], func(row Row) bool { return col < len(row.Cells) && test(row.Cells[col]) })
}

// CountIf returns how many cells of a column in Head[from:] pass a test.
func (r *Reader) CountIf(from, col int, test func(cell string) bool) (n int) {
	for _, row := range r.Head[from:] {
		if col < len(row.Cells) && test(row.Cells[col]) {
			n++
		}
	}
	return n
}

// Numbers returns the cell of a column in each row of Head, with NaN for one
// that is no number.
func (r *Reader) Numbers(col int) []float64 {
	numbers := make([]float64, len(r.Head))
	for i, row := range r.Head {
		numbers[i] = math.NaN()
		if col < len(row.Cells) {
			if x, ok := r.marks.parse(row.Cells[col]); ok {
				numbers[i] = x
			}
		}
	}
	return numbers
}
