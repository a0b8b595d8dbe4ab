package delimited

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func newReader(name string, in io.Reader) (*Reader, error) {
	r := &Reader{name: name}
	return r, r.start(in)
}

// readAll returns every row of a table, with its header if it has one.
func readAll(in io.Reader) ([][]string, error) {
	r, err := newReader("f.csv", in)
	if err != nil {
		return nil, err
	}
	var rows [][]string
	for r.Next() {
		rows = append(rows, append([]string(nil), r.Cells...))
	}
	return rows, r.Err()
}

func packed(text string) string {
	var b bytes.Buffer
	w, _ := gzip.NewWriterLevel(&b, gzip.BestSpeed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return b.String()
}

func TestEveryFormGivesTheSameCells(t *testing.T) {
	const plain = "id,name,n\nü1,\"a, \"\"b\"\"\",3\n2,c d,4\n"
	want := [][]string{{"id", "name", "n"}, {"ü1", `a, "b"`, "3"}, {"2", "c d", "4"}}
	utf16 := func(order unicode.Endianness) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(plain)
		return text
	}
	for name, text := range map[string]string{
		"plain":         plain,
		"no last break": strings.TrimSpace(plain),
		"CRLF and BOM":  "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"CR":            strings.ReplaceAll(plain, "\n", "\r"),
		"blank rows":    "\n" + strings.ReplaceAll(plain, "\n", "\n \n,,\n"),
		"UTF-16 LE":     utf16(unicode.LittleEndian),
		"UTF-16 BE":     utf16(unicode.BigEndian),
		"gzip":          packed(plain),
		"gzip, UTF-16":  packed(utf16(unicode.LittleEndian)),
		"padded":        "id , name , n\n ü1 , \"a, \"\"b\"\"\", 3 \n2 ,\u00a0c d , 4\n",
		"tabs":          "id\tname\tn\nü1\ta, \"b\"\t3\n2\tc d\t4\n",
		"semicolons":    "id;name;n\nü1;a, \"b\";3\n2;c d;4\n",
		"colons":        "id::name::n\nü1::\"a, \"\"b\"\"\"::3\n2::c d::4\n",
		"bars":          "id|name|n\nü1|a, \"b\"|3\n2|c d|4\n",
		"spaces":        "id   name  n\n  ü1 \"a, \"\"b\"\"\"  3 \n2  \"c d\" 4\n",
	} {
		got, err := readAll(iotest.OneByteReader(strings.NewReader(text)))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: error %v, difference %s", name, err, diff)
		}
	}
}

// Line endings, characters and quoted cells all come to straddle two blocks.
func TestLinesAreCountedAcrossBlocks(t *testing.T) {
	const row, rows = "é,\"b\r\nc\"\r\n", blockSize / 4
	for shift := range len(row) {
		text := strings.Repeat("x", shift) + "a,b\r\n" + strings.Repeat(row, rows) + "1,2,3\r\n"
		got, err := readAll(strings.NewReader(text))
		if want := fmt.Sprintf("line %d: found 3 cells", 2*rows+2); len(got) != rows+1 || !strings.Contains(fmt.Sprint(err), want) {
			t.Fatalf("shift %d: got %d rows and %v, want %d and %q", shift, len(got), err, rows+1, want)
		}
	}
}

func TestBadFilesAreRefused(t *testing.T) {
	many := strings.Repeat("a,b\n", 2*sampleRows)
	var bomb bytes.Buffer
	w := gzip.NewWriter(&bomb)
	_, _ = io.WriteString(w, strings.Repeat("a,"+strings.Repeat("b", 1<<16-3)+"\n", 32))
	_ = w.Close()
	for _, c := range []struct{ text, want string }{
		{" \n\n", "f.csv is empty"},
		{"a,b\nM\xfcller,1\n", "line 2: this is not UTF-8"},
		{many + "M\xfcller,1\n", "line 401: this is not UTF-8"},
		{"PK\x03\x04\x14\x00", "zip or xlsx data, which cannot be read through gzip or a pipe"},
		{"a,b\n\"c,d\ne,f\n", "line 2: a quote opens on this line and is never closed"},
		{"a,b\n\"c\"d,e\n", "line 2: character 3"},
		{packed(many)[:30], "the packed file is cut short"},
		{strings.Repeat(bomb.String(), 1000), "unpacks to over 500 times its size"},
		{"a,b\n" + strings.Repeat("x", maxLineBytes+2*blockSize), "line 2: the row is longer than the limit of 16 MiB"},
		{"a,b\n" + strings.Repeat(",", maxColumns+1) + "\n", "line 2: the row has more than the limit"},
	} {
		if _, err := readAll(strings.NewReader(c.text)); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%.30q: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestNumbers(t *testing.T) {
	refused := math.NaN()
	for _, c := range []struct {
		file string // the number is the first cell
		want float64
	}{
		{"4.5,a", 4.5}, {"4,5;a\n1;b", 4.5}, {`"4,5",a`, 4.5}, {"-.5,a", -0.5}, {"+3.,a", 3}, {"−2,a", -2},
		{"1e-3,a", 0.001}, {"1,5E2;a", 150}, {"0.1234567890123456789,a", 0.1234567890123456789},
		{`"1,234.5",a`, 1234.5}, {`"1,234,567",a`, 1234567}, {"1.234,5;a", 1234.5}, {"1\u202f234,5;a", 1234.5},
		// Three digits after a mark: the separator or another number must settle it.
		{"1.234,a", 1.234}, {"1,234;a", 1.234}, {"0.234;a", 0.234}, {"1.234;0.5", 1.234}, {"1,234\t0,5", 1.234},
		{`"1,234",a`, refused}, {"1,234\ta", refused}, {"1.234;a", refused}, {"1.234\t0,5", refused},
		{`"4,500","1,234,567"`, refused},
		{"inf,a", refused}, {"NaN,a", refused}, {"0x10,a", refused}, {"1_0,a", refused}, {"1e999,a", refused},
		{"1e30,a", refused}, {"-,a", refused}, {".,a", refused}, {"1.2.3,a", refused},
	} {
		r, err := newReader("f.csv", strings.NewReader(c.file))
		if err != nil || !r.Next() {
			t.Fatalf("%q: %v", c.file, err)
		}
		got, ok := r.Number(0)
		ok = ok && r.Err() == nil
		if ok == math.IsNaN(c.want) || ok && got != c.want {
			t.Errorf("%q: got %g (%v), want %g", c.file, got, ok, c.want)
		}
	}
}

func TestShortNumbersRoundAsStrconvDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`-?[0-9]{1,8}\.[0-9]{0,12}`).Draw(t, "number")
		want, _ := strconv.ParseFloat(text, 64)
		if got, ok := (decimalMarks{point: true}).parse(text); !ok || got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestBareLinesSplitAsAnyOther(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line := rapid.StringMatching(`[a1-]?(,{1,3}[a1+-]{0,9}(é[a-])?){0,9}`).Draw(t, "line")
		s := splitter{separator: ","}
		if done := s.bare(line); done && !slices.Equal(s.cells, strings.Split(line, ",")) || !done && len(line) >= 8 && !strings.Contains(line, ",é") {
			t.Fatalf("got %q, and %v", s.cells, done)
		}
	})
}

func FuzzReader(f *testing.F) {
	for _, seed := range []string{"a,b\n1,\"2\n\"\"\"\n", "title\nA;B\n1,5;'=2\r\n", "\"a\" \"b\"\n\"1\" 2 3\n", "a::\"b::\"\"\"::\n", packed("a\tb\n"),
		`{"a": "\u00fc", "b": 1.5}` + "\n" + `{"b": [1], "c": null}`, "%%MatrixMarket matrix coordinate real symmetric\n%\n2 2 1\n2 1 .5\n",
		"%%MatrixMarket matrix array integer general\n1 2\n3\n4\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, err := newReader("f.csv", strings.NewReader(text))
		if err != nil {
			return
		}
		columns := []Column{{"a"}, {"b"}}
		r.Header(func(first []string) bool { return IsText(first[0]) }, columns...)
		at := r.Require(columns)
		for r.Next() {
			if x, _ := r.Number(at[1]); r.Err() == nil && !(math.Abs(x) <= maxNumber) {
				t.Fatalf("line %d gave %g", r.Line, x)
			}
		}
		if err := r.Err(); err != nil && r.separator != "" && !strings.HasPrefix(err.Error(), "f.csv, line ") {
			t.Fatalf("the error has no place: %v", err)
		}
	})
}
