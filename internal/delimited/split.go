package delimited

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"
)

// separators are tried in this order. The comma comes late because it also
// stands inside numbers, and a space stands for any run of blanks.
var separators = []string{"\t", "::", ";", ",", "|", " "}

// splitter cuts the lines of a source into rows of cells.
type splitter struct {
	*source
	separator string
	cells     []string

	// A row with quotes goes through quoted, which reads text.
	quoted *csv.Reader
	text   strings.Reader
}

// row returns the next row that is not blank. Its slice is reused.
func (s *splitter) row() (Row, error) {
	for {
		row := Row{Line: s.line + 1}
		line, err := s.next()
		if err != nil {
			return row, err
		}
		if len(line) > maxColumns && strings.Count(line, s.separator) > maxColumns {
			return row, errManyCells
		}
		if !s.bare(line) && !s.plain(line) {
			if err := s.withQuotes(line); err != nil {
				return row, err
			}
		}
		row.Cells = s.cells
		for _, cell := range s.cells {
			if cell != "" {
				return row, nil
			}
		}
	}
}

// bare splits a line, unless a cell may start or end with a blank or a quote. Cells
// are short, so it looks for the separator in eight bytes at a time, without a call
// for each.
func (s *splitter) bare(line string) bool {
	const ones, low7 = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	if len(s.separator) > 1 || s.separator[0] == ' ' || len(line) < 8 {
		return false
	}
	cells, marks, from := s.cells[:0], ones*uint64(s.separator[0]), 0
	for at := 0; at < len(line); at += 8 {
		// The last word overlaps the one before, and is shifted to drop those bytes.
		start := min(at, len(line)-8)
		w := line[start : start+8]
		x := marks ^ (uint64(w[0]) | uint64(w[1])<<8 | uint64(w[2])<<16 | uint64(w[3])<<24 |
			uint64(w[4])<<32 | uint64(w[5])<<40 | uint64(w[6])<<48 | uint64(w[7])<<56)
		// The top bit of each byte of x that is 0 (Warren, Hacker's Delight, 6-1).
		for found := ^((x&low7 + low7) | x | low7) >> (8 * uint(at-start) & 63); found != 0; found &= found - 1 {
			end := at + bits.TrailingZeros64(found)/8
			cell := line[from:end]
			if !isBare(cell) {
				return false
			}
			cells, from = append(cells, cell), end+1
		}
	}
	cells = append(cells, line[from:])
	s.cells = cells
	return isBare(line[from:])
}

func isBare(cell string) bool { return cell == "" || ordinary(cell[0]) && ordinary(cell[len(cell)-1]) }

// plain splits a line, unless a cell has quotes that do more than enclose it.
// That is nearly every line, and costs far less than encoding/csv.
func (s *splitter) plain(line string) bool {
	cells, mark, width := s.cells[:0], s.separator[0], len(s.separator)
	if mark == ' ' {
		line = strings.ReplaceAll(line, "\t", " ")
	}
	for from := 0; from <= len(line); {
		cell := line[from:]
		var end int
		if width == 1 {
			end = strings.IndexByte(cell, mark)
		} else {
			end = strings.Index(cell, s.separator)
		}
		if end >= 0 {
			cell = cell[:end]
		}
		from += len(cell) + width
		if !isBare(cell) {
			cell = strings.TrimSpace(cell)
			if cell != "" && cell[0] == '"' {
				cell = cell[1:]
				if cell == "" || strings.IndexByte(cell, '"') != len(cell)-1 {
					return false
				}
				cells = append(cells, unguard(cell[:len(cell)-1]))
				continue
			}
			cell = unguard(cell)
		}
		if cell != "" || mark != ' ' {
			cells = append(cells, cell)
		}
	}
	s.cells = cells
	return true
}

// ordinary reports whether c is sure to be no blank, quote or apostrophe.
func ordinary(c byte) bool { return '\'' < c && c < utf8.RuneSelf }

// withQuotes splits a row by the rules of RFC 4180, reading on while a quote is
// open.
func (s *splitter) withQuotes(line string) error {
	if strings.Count(line, `"`)%2 == 1 {
		whole := []byte(line)
		for open := true; open; open = strings.Count(line, `"`)%2 == 0 {
			var err error
			line, err = s.next()
			if errors.Is(err, io.EOF) || len(whole) > maxLineBytes {
				return errors.New("a quote opens on this line and is never closed")
			} else if err != nil {
				return err
			}
			whole = append(append(whole, '\n'), line...)
		}
		line = string(whole)
	}
	// encoding/csv takes one character as its separator.
	const standIn = '\x1f'
	if s.quoted == nil {
		s.quoted = csv.NewReader(bufio.NewReader(&s.text))
		s.quoted.FieldsPerRecord, s.quoted.ReuseRecord = -1, true
		s.quoted.Comma, s.quoted.TrimLeadingSpace = rune(s.separator[0]), s.separator != "\t"
	}
	if s.separator == "::" {
		s.quoted.Comma, line = standIn, strings.ReplaceAll(line, "::", string(standIn))
	}
	line = strings.TrimRight(line, " ")
	s.text.Reset(line)
	cells, err := s.quoted.Read()
	if parse, ok := errors.AsType[*csv.ParseError](err); ok {
		return fmt.Errorf(`character %d: %w; write a quote inside quotes as ""`, parse.Column, parse.Err)
	}
	s.cells = s.cells[:0]
	lines := strings.Split(line, "\n")
	for i, cell := range cells {
		// Blanks at the ends count only inside quotes.
		firstLine, _ := s.quoted.FieldPos(0)
		line, column := s.quoted.FieldPos(i)
		if !strings.HasPrefix(lines[line-firstLine][column-1:], `"`) {
			cell = strings.TrimSpace(cell)
		}
		if s.separator == "::" {
			cell = strings.ReplaceAll(cell, string(standIn), "::")
		}
		s.cells = append(s.cells, unguard(cell))
	}
	return err
}

// sniff returns the separator that gives the longest run of rows of one width
// in the first lines of a file.
func sniff(head string) string {
	best, longest := ",", 0
	for _, separator := range separators {
		if !strings.Contains(head, separator) {
			continue
		}
		s := splitter{source: &source{block: head, err: io.EOF}, separator: separator}
		rows, _, _ := sample(s.row)
		_, run := longestRun(rows)
		if separator == " " {
			run = (run + 1) / 2 // spaces are common inside cells
			unsplit := slices.DeleteFunc(slices.Clone(rows), func(row Row) bool { return len(row.Cells) > 1 })
			if 2*len(unsplit) > len(rows) {
				continue // it is one column of names
			}
		}
		if run > longest {
			best, longest = separator, run
		}
	}
	return best
}
