package delimited

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// Row is one row of a file.
type Row struct {
	Line  int
	Cells []string
}

// Reader reads the rows of one table. Its caller first calls Header, then finds
// its columns, and then calls Next for each row.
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
	// EveryColumn says that any column of numbers is data. A key of JSON lines that
	// first appears below Head is then an error, and is otherwise skipped.
	EveryColumn bool
	// Matrix says that the file is Matrix Market, whose rows are the cells of a
	// matrix: row, column and perhaps value.
	Matrix bool

	name        string
	opt         Options
	told        toldColumns
	next        rows
	release     func() // frees what the format holds
	separator   string // "" unless the file is delimited text
	quotesFirst bool   // the file starts with a quote
	headerKnown bool   // Names is final, even if it is nil
	unit        string // what Line counts: "line" or "row"
	width       int    // the cells that a row may have
	titles      int    // the rows skipped above the table
	notes       []string
	marks       decimalMarks
	err         error
}

// Read opens a table in any of the formats, and returns what read makes of it,
// or the first error of either.
func Read[T any](path string, opt Options, read func(*Reader) (T, error)) (T, error) {
	var nothing T
	f, err := os.Open(path)
	if err != nil {
		return nothing, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	defer f.Close() //nolint:errcheck // it is only read
	r := &Reader{name: path, opt: opt, release: func() {}}
	defer func() { r.release() }()
	if err := r.start(f); err != nil {
		return nothing, err
	}
	result, err := read(r)
	if r.err != nil {
		return nothing, r.err
	}
	return result, err
}

// start opens the table and reads Head.
func (r *Reader) start(in io.Reader) error {
	encoding, err := r.opt.encoding()
	if err != nil {
		return err
	}
	r.told, err = r.opt.parseColumns()
	if err != nil {
		return err
	}
	r.unit, r.marks = "line", decimalMarks{point: true}
	if err := r.open(in, encoding); err != nil {
		return cmp.Or(r.err, fmt.Errorf("%s: %w", r.name, err))
	}
	var last Row
	r.Head, last, err = sample(r.next)
	if err != nil {
		// A fault among the first rows would confuse what is inferred from them.
		r.stop(last.Line, err)
		r.next = func() (Row, error) { return last, err }
	}
	switch {
	case r.err != nil:
		return r.err
	case len(r.Head) == 0:
		return fmt.Errorf("%s is empty", r.name)
	case r.Names != nil:
		r.cleanNames()
	case r.separator != "":
		width, _ := longestRun(r.Head)
		r.width, r.marks = max(width, 1), findMarks(r.Head, r.separator)
	default:
		for _, row := range r.Head {
			r.width = max(r.width, len(row.Cells))
		}
	}
	for i := range r.Head {
		r.pad(&r.Head[i])
	}
	return nil
}

// pad adds the empty cells that formats other than text leave off a row's end.
func (r *Reader) pad(row *Row) {
	for r.separator == "" && len(row.Cells) < r.width {
		row.Cells = append(row.Cells, "")
	}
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
		var err error
		r.Row, err = r.next()
		if err != nil {
			r.stop(r.Line, err)
			return false
		}
	}
	if len(r.Cells) != r.width {
		r.fit()
	}
	return r.err == nil
}

// fit deals with a row that has more or fewer cells than the table has columns.
func (r *Reader) fit() {
	r.pad(&r.Row)
	switch {
	case len(r.Cells) <= r.width || filled(r.Cells[r.width:]) == 0:
	case r.separator == "":
		r.Fail(-1, "found %d cells in a table of %d columns", len(r.Cells), r.width)
	default:
		r.Fail(-1, "found %d cells in a table of %d columns; put quotes around a cell that holds %q", len(r.Cells), r.width, r.separator)
	}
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

// Err returns the error that stopped the reading, if any.
func (r *Reader) Err() error { return r.err }
