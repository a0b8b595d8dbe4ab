// Package delimited reads tables as people and their tools save them, and writes
// them as plain CSV. Parquet, xlsx, JSON lines and Matrix Market give the same
// rows of text as a delimited file does.
package delimited

import (
	"io"
	"math"
	"strconv"
	"strings"
)

// blockSize is how many bytes are read or written at a time.
const blockSize = 1 << 16

// Writer writes comma-separated rows, one cell at a time, without allocating.
// It keeps the first error for Flush.
type Writer struct {
	w     io.Writer
	buf   []byte
	inRow bool
	err   error
}

// NewWriter returns a writer on w. The caller must call Flush.
func NewWriter(w io.Writer) *Writer { return &Writer{w: w} }

// Header writes a whole row of text.
func (w *Writer) Header(names ...string) {
	for _, name := range names {
		w.Text(name)
	}
	w.End()
}

// Text writes a cell of text. Text that a spreadsheet would run as a formula
// gets an apostrophe before it, which Reader takes off.
func (w *Writer) Text(s string) {
	w.startCell()
	quoted := needsQuotes(s)
	if quoted {
		w.buf = append(w.buf, '"')
	}
	if needsGuard(s) {
		w.buf = append(w.buf, '\'')
	}
	if !quoted {
		w.buf = append(w.buf, s...)
		return
	}
	for i := range len(s) {
		if s[i] == '"' {
			w.buf = append(w.buf, '"')
		}
		w.buf = append(w.buf, s[i])
	}
	w.buf = append(w.buf, '"')
}

// needsQuotes counts semicolons and tabs too: spreadsheets split on them, and
// the piece that follows could be a formula.
func needsQuotes(s string) bool {
	for i := range len(s) {
		switch s[i] {
		case ',', '"', '\n', '\r', ';', '\t':
			return true
		}
	}
	return len(strings.TrimSpace(s)) < len(s)
}

// Int writes a whole number.
func (w *Writer) Int(n int) {
	w.startCell()
	w.buf = strconv.AppendInt(w.buf, int64(n), 10)
}

// Float writes the shortest text that reads back as x, and nothing for NaN.
func (w *Writer) Float(x float64) { w.float(x, 64) }

// Float32 writes the shortest text that reads back as the float32 x, and
// nothing for NaN.
func (w *Writer) Float32(x float32) { w.float(float64(x), 32) }

func (w *Writer) float(x float64, bits int) {
	w.startCell()
	switch size := math.Abs(x); {
	case math.IsNaN(x):
	case x == 0 || 1e-4 <= size && size < 1e15:
		w.buf = strconv.AppendFloat(w.buf, x, 'f', -1, bits)
	default:
		w.buf = strconv.AppendFloat(w.buf, x, 'e', -1, bits)
	}
}

func (w *Writer) startCell() {
	if w.inRow {
		w.buf = append(w.buf, ',')
	}
	w.inRow = true
}

// End closes the row.
func (w *Writer) End() {
	w.buf = append(w.buf, '\n')
	w.inRow = false
	if len(w.buf) >= blockSize {
		_ = w.Flush() // the caller's Flush reports it
	}
}

// Flush writes what is buffered, and returns the first error of any write.
func (w *Writer) Flush() error {
	if w.err == nil && len(w.buf) > 0 {
		_, w.err = w.w.Write(w.buf)
	}
	w.buf = w.buf[:0]
	return w.err
}
