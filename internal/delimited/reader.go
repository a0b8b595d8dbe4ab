package delimited

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// Reader reads the rows of one table. Its caller first settles the header, by
// Find or from Head, and then calls Next for each row.
//
// The first error sticks: Next then returns false and Err returns it. Cells
// share memory with their neighbours, so clone those that are kept.
type Reader struct {
	// Row is the current row.
	Row
	// Head holds the first rows that are yet to be read.
	Head []Row
	// Names holds the header's cells, or is nil.
	Names []string

	name        string
	rows        splitter
	width       int // the cells that a row may have
	titles      int // the rows skipped above the table
	notes       []string
	marks       decimalMarks
	err         error
	quotesFirst bool // the file starts with a quote
}

// Read opens a file, which may be gzipped, and returns what read makes of it,
// or the first error of either.
func Read[T any](path string, read func(*Reader) (T, error)) (T, error) {
	var none T
	f, err := os.Open(path)
	if err != nil {
		return none, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	defer f.Close() //nolint:errcheck // it is only read
	r, err := newReader(path, f)
	if err != nil {
		return none, err
	}
	result, err := read(r)
	if r.err != nil {
		return none, r.err
	}
	return result, err
}

func newReader(name string, in io.Reader) (*Reader, error) {
	src, err := newSource(in)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	head := src.peek(sampleRows)
	r := &Reader{name: name, rows: splitter{source: src, separator: sniff(head)}, quotesFirst: strings.HasPrefix(head, `"`)}
	r.Head = r.rows.sample()
	if len(r.Head) < sampleRows && src.block == "" && src.err != nil {
		// A fault among the first rows would confuse what is inferred from them.
		if r.stop(src.line+1, src.err); r.err != nil {
			return nil, r.err
		}
	}
	if len(r.Head) == 0 {
		return nil, fmt.Errorf("%s is empty", name)
	}
	r.width, _ = longestRun(r.Head)
	if r.width == 0 {
		return nil, r.ErrorAt(r.Head[0].Line, -1, "found one column; separate the cells by commas, tabs, semicolons, spaces or ::")
	}
	r.marks = findMarks(r.Head, r.rows.separator)
	return r, nil
}

// stop records why the rows have ended, unless it is the end of the file.
func (r *Reader) stop(line int, err error) {
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		r.err = fmt.Errorf("cannot read %s: %w", r.name, path.Err)
	} else if !errors.Is(err, io.EOF) {
		r.err = r.ErrorAt(line, -1, "%v", err)
	}
}

// Next moves to the next row that is not blank, and reports whether there is
// one.
func (r *Reader) Next() bool {
	if r.err != nil {
		return false
	}
	if len(r.Head) > 0 {
		r.Row, r.Head = r.Head[0], r.Head[1:]
	} else {
		cells, err := r.rows.row()
		if err != nil {
			r.stop(r.rows.start, err)
			return false
		}
		r.Line, r.Cells = r.rows.start, cells
	}
	if len(r.Cells) > r.width && filled(r.Cells[r.width:]) > 0 {
		r.Fail(-1, "found %d cells in a table of %d columns; put quotes around a cell that holds %q",
			len(r.Cells), r.width, r.rows.separator)
	}
	return r.err == nil
}

// filled counts the cells that are not empty.
func filled(cells []string) int {
	n := 0
	for _, cell := range cells {
		if cell != "" {
			n++
		}
	}
	return n
}

// Cell returns a cell of the current row, and fails if the row is too short.
func (r *Reader) Cell(col int) string {
	if col < len(r.Cells) {
		return r.Cells[col]
	}
	r.tooShort()
	return ""
}

func (r *Reader) tooShort() {
	r.Fail(-1, "the row ends after %d of the table's %d columns", len(r.Cells), r.width)
}

// ID returns a cell that must not be empty.
func (r *Reader) ID(col int) string {
	id := r.Cell(col)
	if id == "" {
		r.Fail(col, "the cell is empty")
	}
	return id
}

// Fail stops the reading with an error at a column of the current row, or at
// the whole row if col is negative.
func (r *Reader) Fail(col int, format string, args ...any) {
	if r.err == nil {
		r.err = r.ErrorAt(r.Line, col, format, args...)
	}
}

// Note adds to what Describe says.
func (r *Reader) Note(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

// Err returns the error that stopped the reading, if any.
func (r *Reader) Err() error { return r.err }

// ErrorAt returns an error that names the file, the line unless it is 0, and
// the column unless it is negative.
func (r *Reader) ErrorAt(line, col int, format string, args ...any) error {
	place := r.name
	if line > 0 {
		place += fmt.Sprintf(", line %d", line)
	}
	if col >= 0 {
		place += fmt.Sprintf(", column %d", col+1)
	}
	if 0 <= col && col < len(r.Names) && r.Names[col] != "" {
		place += fmt.Sprintf(" (%.40q)", r.Names[col])
	}
	return fmt.Errorf("%s: %s", place, fmt.Sprintf(format, args...))
}

// Describe returns one line that names the file, says what was found in it, and
// adds what the reader inferred.
func (r *Reader) Describe(format string, args ...any) string {
	notes := append([]string{fmt.Sprintf(format, args...)}, r.notes...)
	if r.Names == nil {
		notes = append(notes, "no header")
	}
	if r.titles > 0 {
		notes = append(notes, "skipped "+Count(r.titles, "title row"))
	}
	return r.name + ": " + strings.Join(notes, "; ")
}

// Count returns text such as "1 user" or "12,000 users".
func Count(n int, noun string) string {
	digits := []byte(fmt.Sprint(n))
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = slices.Insert(digits, i, ',')
	}
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	case strings.HasSuffix(noun, "y"):
		noun = noun[:len(noun)-1] + "ies"
	default:
		noun += "s"
	}
	return string(digits) + " " + noun
}
