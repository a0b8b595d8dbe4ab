package delimited

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/cbirlab/cbirlab/internal/machine"
)

// The limits on a file, which docs/limits.md states.
const (
	maxFileBytes = 16 << 30 // after unpacking
	maxLineBytes = 16 << 20 // also of a row that spans lines
	maxColumns   = 1 << 20
	// Real tables shrink to between a half and a hundredth. One that unpacks
	// past freeBytes and by more than maxPacking is taken for a gzip bomb.
	maxPacking = 500
	freeBytes  = 32 << 20
	// Memory is checked after each so many bytes. What has been read may fill half
	// of it, since turning that into a table takes about as much again.
	checkEvery = 8 << 20
)

var (
	errLongLine  = fmt.Errorf("the row is longer than the limit of %d MiB", maxLineBytes>>20)
	errManyCells = fmt.Errorf("the row has more than the limit of %d cells", maxColumns)
	errNotText   = errors.New(`this is not UTF-8 text; name its encoding in data.encoding (--encoding), such as latin1, or save the file as "CSV UTF-8"`)
	errEncoding  = errors.New("this is not text in the encoding that data.encoding (--encoding) names")
)

// counter counts the bytes read through it.
type counter struct {
	io.Reader
	n int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.n += int64(n)
	return n, err
}

// source yields the lines of a file. They are cut from one string for each
// block, so that a line costs no allocation.
type source struct {
	packed  *counter
	text    counter
	decoded bool   // from an encoding that the user named
	buf     []byte // read, but not yet a whole line
	block   string // whole lines, not yet returned
	line    int    // the last one returned, from 1
	err     error  // what follows block
}

// newSource reads text, which was unpacked from packed. A byte-order mark
// overrides the encoding, and nil stands for UTF-8.
func newSource(packed *counter, text io.Reader, e encoding.Encoding) *source {
	decoder := transform.Transformer(transform.Nop)
	if e != nil {
		decoder = e.NewDecoder()
	}
	return &source{packed: packed, text: counter{Reader: transform.NewReader(text, unicode.BOMOverride(decoder))}, decoded: e != nil}
}

// next returns a line without its ending, or io.EOF.
func (s *source) next() (line string, err error) {
	for s.block == "" {
		if s.err != nil {
			return "", s.err
		}
		s.fill()
	}
	s.line++
	end := strings.IndexByte(s.block, '\n')
	if end < 0 {
		line, s.block = s.block, ""
	} else {
		line, s.block = s.block[:end], s.block[end+1:]
	}
	return line, nil
}

// peek returns the first lines, at least n unless they are very long, and
// leaves them to be read.
func (s *source) peek(n int) string {
	for s.err == nil && strings.Count(s.block, "\n") < n && len(s.block) < maxLineBytes/4 {
		s.fill()
	}
	return s.block
}

// fill adds to block the lines that the next read completes.
func (s *source) fill() {
	old := len(s.buf)
	s.buf = slices.Grow(s.buf, blockSize)
	n := 0
	for n < blockSize && s.err == nil {
		var more int
		more, s.err = s.text.Read(s.buf[old+n : old+blockSize])
		n += more
	}
	s.buf = s.buf[:old+n]
	end := len(s.buf)
	if !errors.Is(s.err, io.EOF) {
		// A final \r waits for the \n that may follow it.
		from := max(old-1, 0)
		end = bytes.LastIndexAny(bytes.TrimRight(s.buf[from:], "\r"), "\r\n") + 1
		if end > 0 {
			end += from
		}
	}
	lines := s.buf[:end]
	if bytes.IndexByte(lines, '\r') >= 0 {
		lines = unixLines(lines)
	}
	if err := s.check(lines); err != nil {
		good := 0
		for line := range bytes.Lines(lines) {
			if s.check(line) != nil {
				break
			}
			good += len(line)
		}
		lines, s.err = lines[:good], err
	}
	s.block += string(lines)
	s.buf = append(s.buf[:0], s.buf[end:]...)
	switch {
	case errors.Is(s.err, io.ErrUnexpectedEOF):
		s.err = errors.New("the packed file is cut short")
	case len(s.buf) > maxLineBytes:
		s.err = errLongLine
	default:
		s.err = cmp.Or(checkSize(s.packed.n, s.text.n, int64(n)), s.err)
	}
}

// checkSize applies the limits to a file that has given so many bytes, the last
// few of them just now.
func checkSize(packed, unpacked, last int64) error {
	switch {
	case unpacked > maxFileBytes:
		return fmt.Errorf("the file is larger than the limit of %d GiB", maxFileBytes>>30)
	case unpacked > max(freeBytes, maxPacking*packed):
		return fmt.Errorf("the file unpacks to over %d times its size; if you trust it, save it as plain text", maxPacking)
	case unpacked/checkEvery > (unpacked-last)/checkEvery && machine.Free() < machine.Memory()/2:
		return fmt.Errorf("the file is too large for the %.1f GB of memory that this process may use", float64(machine.Memory())/1e9)
	}
	return nil
}

// check returns an error unless b is text. A decoder marks the bytes that it
// cannot read, which would make different ids equal.
func (s *source) check(b []byte) error {
	switch {
	case s.decoded && (!isText(b) || bytes.ContainsRune(b, utf8.RuneError)):
		return errEncoding
	case !isText(b):
		return errNotText
	}
	return nil
}

func isText(b []byte) bool { return utf8.Valid(b) && bytes.IndexByte(b, 0) < 0 }

// unixLines turns \r\n and \r into \n, in place.
func unixLines(b []byte) []byte {
	out := b[:0]
	for {
		line, rest, found := bytes.Cut(b, []byte{'\r'})
		out = append(out, line...)
		if !found {
			return out
		}
		b = rest
		if len(b) == 0 || b[0] != '\n' {
			out = append(out, '\n')
		}
	}
}

// checkRow is checkSize for formats that give a row at a time.
func checkRow(packed, unpacked, row int64) error {
	if row > maxLineBytes {
		return errLongLine
	}
	return checkSize(packed, unpacked, row)
}
