package delimited

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"golang.org/x/text/encoding"
)

// rows yields the rows of a file that are not blank, and then io.EOF. A row's
// cells may be overwritten by the next. With an error comes the line at fault.
type rows func() (Row, error)

// open tells the file's format from its first bytes, whatever its name, and sets
// the reader up for it.
func (r *Reader) open(in io.Reader, e encoding.Encoding) error {
	packed := &counter{Reader: in}
	unpacked := bufio.NewReaderSize(packed, blockSize)
	if magic, _ := unpacked.Peek(2); string(magic) == "\x1f\x8b" {
		z, err := gzip.NewReader(unpacked)
		if err != nil {
			return fmt.Errorf("cannot unpack: %w", err)
		}
		in, unpacked = z, bufio.NewReaderSize(z, blockSize)
	}
	// An error of reading comes again, once the bytes before it have been used.
	start, err := unpacked.Peek(512)
	text := io.Reader(unpacked)
	if err != nil {
		text = io.MultiReader(bytes.NewReader(start), failing{err})
	}
	if !isText(start) {
		switch {
		case bytes.HasPrefix(start, []byte("PAR1\x15")):
			return r.openWhole("Parquet", in, r.openParquet)
		case bytes.HasPrefix(start, []byte("PK\x03\x04")):
			return r.openWhole("zip or xlsx", in, r.openWorkbook)
		}
		if err := refuseByName(start, binaryFormats); err != nil {
			return err
		}
	}
	src := newSource(packed, text, e)
	head := src.peek(sampleRows)
	switch {
	case jsonObject.MatchString(head):
		return r.openJSONLines(src)
	case strings.HasPrefix(strings.ToLower(head[:min(len(head), 14)]), "%%matrixmarket"):
		return r.openMatrixMarket(src)
	}
	if err := refuseByName([]byte(head[:min(len(head), 512)]), textFormats); err != nil {
		return err
	}
	s := &splitter{source: src, separator: sniff(head)}
	r.next, r.separator, r.quotesFirst = s.row, s.separator, strings.HasPrefix(head, `"`)
	return nil
}

// failing is a reader that has only an error to give.
type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }

// openWhole opens a format whose index lies at the end of the file.
func (r *Reader) openWhole(format string, in io.Reader, open func(file *io.SectionReader) error) error {
	if f, ok := in.(*os.File); ok {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			return open(io.NewSectionReader(f, 0, info.Size()))
		}
	}
	return fmt.Errorf("this is %s data, which cannot be read through gzip or a pipe; give the file itself", format)
}

var (
	jsonObject = regexp.MustCompile(`^\s*\{ *"`)

	binaryFormats = [][2]string{
		{`^\xd0\xcf\x11\xe0`, "an old Excel workbook (.xls), or one with a password"},
		{`^BZh`, "a bzip2 archive"}, {`^\xfd7zXZ`, "an xz archive"}, {`^\x28\xb5\x2f\xfd`, "a Zstandard archive"},
		{`^\x04\x22\x4d\x18`, "an LZ4 archive"}, {`^7z\xbc\xaf`, "a 7-Zip archive"}, {`^Rar!`, "a RAR archive"},
		{`^\x1f\x8b`, "a gzip archive inside another"}, {`(?s)^.{257}ustar`, "a tar archive"},
		{`^(ARROW1|FEA1|\xff{4})`, "an Arrow or Feather file"}, {`^PARE`, "an encrypted Parquet file"},
		{`^ORC`, "an ORC file"}, {`^Obj\x01`, "an Avro file"}, {`^\x89HDF`, "an HDF5 file"}, {`^SQLite format`, "an SQLite database"},
		{`^\x93NUMPY`, "a NumPy array (.npy), which only data.vectors (--vectors) takes"}, {`^\x80[\x02-\x05]`, "a Python pickle"},
		{`^(RD[XAB]\d\n|X\n\x00)`, "an R data file (.rds or .RData)"}, {`^MATLAB`, "a MATLAB file"},
		{`^\$FL[23]`, "an SPSS file"}, {`^<stata_dta>`, "a Stata file"}, {`^%PDF`, "a PDF document"},
		{`^\x89PNG`, "a PNG image"}, {`^\xff\xd8\xff`, "a JPEG image"},
	}
	textFormats = [][2]string{
		{`^\s*(\[\s*[\[{]|\{\s*\n)`, "a JSON document, not JSON lines with one object on each line"},
		{`(?i)^\s*<(!doctype html|html|table)`, "an HTML page"}, {`^\s*<\?xml`, "an XML document"},
		{`(?i)^(%.*\n|\n)*@relation`, "an ARFF file"}, {`^\{\\rtf`, "an RTF document"}, {`^%PDF`, "a PDF document"},
		{`^version https://git-lfs`, "a Git LFS pointer, which git lfs pull replaces by the data"},
	}
)

// refuseByName returns an error if a file starts as one of the formats does. Each
// is a pattern, which sees a byte as the character of that number, and a name.
func refuseByName(start []byte, formats [][2]string) error {
	characters := make([]rune, len(start))
	for i, b := range start {
		characters[i] = rune(b)
	}
	for _, format := range formats {
		if regexp.MustCompile(format[0]).MatchString(string(characters)) {
			return notRead(format[1])
		}
	}
	return nil
}

func notRead(format string) error {
	return errors.New("this is " + format + "; a table must be delimited text such as CSV, Parquet, xlsx, JSON lines or Matrix Market")
}

// guarded turns a library's panic on a damaged file into an error.
func guarded(format string, err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the %s file is damaged (%v)", format, cause)
	}
}
