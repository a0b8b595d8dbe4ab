package dataset

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/xuri/excelize/v2"

	"github.com/cbirlab/cbirlab/sim/internal/filetest"
)

// fixtures returns the paths of files that testdata/make_formats.py wrote.
func fixtures(t testing.TB, pattern string, count int) []string {
	paths, _ := filepath.Glob("testdata/formats/" + pattern)
	if len(paths) != count {
		t.Fatalf("%s matches %d files, want %d", pattern, len(paths), count)
	}
	return paths
}

func contents(t testing.TB, path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestRatingsInEveryFormat(t *testing.T) {
	want, _ := ReadRatings(filetest.Saved(t, "2,1,2.5\n2,3,0\n7,2,-1\n7,4,3\n10,1,1\n"), RatingsOptions{})
	for _, path := range fixtures(t, "ratings-*", 13) {
		// The copy is named f.csv: a format is told by its bytes.
		got, err := ReadRatings(filetest.Saved(t, contents(t, path)), RatingsOptions{})
		if diff := cmp.Diff(want, got, butSummary); err != nil || diff != "" {
			t.Errorf("%s: error %v, difference %s", path, err, diff)
		}
	}
}

func TestParquetTimesInEveryUnit(t *testing.T) {
	type row struct {
		Image string    `parquet:"image"`
		Milli time.Time `parquet:"milli,timestamp(millisecond)"`
		Micro time.Time `parquet:"micro,timestamp(microsecond)"`
		Nano  time.Time `parquet:"nano,timestamp(nanosecond)"`
	}
	when := time.Date(2024, 1, 31, 9, 30, 0, 250e6, time.UTC)
	var b bytes.Buffer
	if err := parquet.Write(&b, []row{{"a", when, when, when}}); err != nil {
		t.Fatal(err)
	}
	a, err := ReadAttributes(filetest.Saved(t, b.String()), Format{})
	if err != nil || len(a.Columns) != 3 {
		t.Fatalf("got %+v and %v", a, err)
	}
	for _, column := range a.Columns {
		if column.Text[0] != "2024-01-31T09:30:00.25Z" {
			t.Errorf("%s: got %s", column.Name, column.Text[0])
		}
	}
}

// pandas does not store an index of evenly spaced ids, but only describes it.
func TestAPandasRangeIndexIsAColumn(t *testing.T) {
	wantRatings(t, contents(t, "testdata/formats/range-index.parquet"), RatingsOptions{}, "101,1,2.5 101,3,0 103,2,-1 103,4,3 105,1,1")
}

// The library must check a run's length before it allocates that many values.
func TestAFalseRunLengthIsRefused(t *testing.T) {
	// The block of levels has 2 bytes: a run of 5 values, which are all 1.
	data := contents(t, "testdata/formats/ratings-none.parquet")
	at := strings.Index(data, "\x02\x00\x00\x00\x0a\x01")
	data = data[:at] + "\x06\x00\x00\x00\xfe\xff\xff\xff\x0f\x01" + data[at+10:]
	_, err := ReadRatings(filetest.Saved(t, data), RatingsOptions{})
	filetest.WantError(t, "a run of 2 billion", err, "the Parquet file is damaged...2147483647")
}

func TestParquetValuesBecomeText(t *testing.T) {
	for path, want := range map[string]string{
		"types.parquet": "unsigned=4294967295| half=0.5|-2 single=0.1| decimal=-1250e-2| flag=true|false day=2024-01-31| time=2024-01-31T09:30:00.5Z| " +
			"uuid=00000000-0000-0000-0000-000000000001| struct.x=1| list=[1,null]|",
		"spark-time.parquet": "time=2024-01-31T09:30:00.5Z|",
	} {
		a, err := ReadAttributes("testdata/formats/"+path, Format{})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, column := range a.Columns {
			got = append(got, column.Name+"="+strings.Join(column.Text, "|"))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

// otherFormats saves comma-separated text with a header as xlsx, JSON lines and
// Parquet, with every cell as text. Parquet's columns come in the order of their names.
func otherFormats(t *testing.T, text string) map[string]string {
	t.Helper()
	lines := strings.Split(strings.TrimSpace(text), "\n")
	header := strings.Split(lines[0], ",")
	book, group := excelize.NewFile(), parquet.Group{}
	for _, name := range header {
		group[name] = parquet.String()
	}
	var xlsx, jsonl, pq bytes.Buffer
	schema := parquet.NewSchema("table", group)
	writer := parquet.NewWriter(&pq, schema)
	err := book.SetSheetRow("Sheet1", "A1", &header)
	for i, line := range lines[1:] {
		cells, record := strings.Split(line, ","), map[string]any{}
		var pairs []string
		for col, cell := range cells {
			record[header[col]], pairs = cell, append(pairs, fmt.Sprintf("%q: %q", header[col], cell))
		}
		fmt.Fprintf(&jsonl, "{%s}\n", strings.Join(pairs, ", "))
		err = errors.Join(err, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+2), &cells), writer.Write(record))
	}
	if err := errors.Join(err, book.Write(&xlsx), writer.Close()); err != nil {
		t.Fatal(err)
	}
	return map[string]string{"xlsx": xlsx.String(), "JSON lines": jsonl.String(), "Parquet": pq.String()}
}

func zipOf(t *testing.T, parts map[string]io.Reader) string {
	var b bytes.Buffer
	archive := zip.NewWriter(&b)
	for name, content := range parts {
		w, err := archive.Create(name)
		if err == nil {
			_, err = io.Copy(w, content)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestBadFormatsAreRefused(t *testing.T) {
	const mtx, row = "%%MatrixMarket matrix coordinate real general\n", `{"user": "u", "item": "a", "rating": 1}` + "\n"
	xlsx, pq := contents(t, "testdata/formats/ratings-long.xlsx"), contents(t, "testdata/formats/ratings-gzip.parquet")
	sheet := strings.Index(xlsx, "xl/worksheets/sheet1.xml") + 100
	var wide strings.Builder
	for i := range 300 {
		fmt.Fprintf(&wide, `{"user": "u%d", "a": 1, "b": 2, "c": 3}`+"\n", i)
	}
	for text, want := range map[string]string{
		"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\x00":         "f.csv: this is an old Excel workbook (.xls)...Parquet, xlsx",
		"ARROW1\x00\x00":                               "Feather",
		"SQLite format 3\x00":                          "SQLite",
		"\x80\x04\x95":                                 "pickle",
		"BZh91AY&SY\xff":                               "bzip2",
		"\x93NUMPY\x01\x00":                            "--vectors",
		`[{"user": 1}]`:                                "a JSON document",
		"{\n  \"user\": 1\n}":                          "a JSON document",
		"<!DOCTYPE html>\n<p>a, b":                     "HTML",
		"version https://git-lfs.github.com/spec/v1\n": "git lfs pull",
		zipOf(t, map[string]io.Reader{"ratings.csv": strings.NewReader("a")}): "a zip archive",
		zipOf(t, map[string]io.Reader{"content.xml": strings.NewReader("a")}): ".ods",
		xlsx[:len(xlsx)-30]:                         "cut short",
		xlsx[:sheet] + "??" + xlsx[sheet+2:]:        "the xlsx file is damaged",
		pq[:len(pq)-30]:                             "the Parquet file is cut short",
		row + `{"user": "u", "item"`:                "line 2: this is not JSON",
		row + "[1]\n":                               "line 2: the line holds no JSON object",
		row + `{"user": "u", "user": "v"}`:          `line 2: the key "user" stands twice`,
		row + `{"item": "b", "rating": 2}`:          `line 2, column 1 ("user"): the cell is empty`,
		row + `{"a": ` + strings.Repeat("[", 1<<20): "line 2: this is not JSON",
		wide.String() + `{"user": "v", "d": 4}`:     `line 301: the key "d" is not in the first 200 rows`,
		mtx + "2 2 3\n1 1 1\n2 2 2\n":               "line 4: the file ends after 2 of the 3 entries",
		mtx + "2 2 1\n1 1 1\n2 2 2\n":               "line 4: the file has more than the 1",
		mtx + "2 2 1\n0 1 1\n":                      `line 3: "0" is not a row from 1 to 2`,
		mtx + "2 2 1\n1 1\n":                        "line 3: expected 3 numbers",
		mtx + "2 2\n":                               "line 2: expected the matrix's numbers of rows",
		strings.Replace(mtx, "real", "complex", 1):  "line 1: expected %%MatrixMarket",
	} {
		_, err := ReadRatings(filetest.Saved(t, text), RatingsOptions{})
		filetest.WantError(t, text, err, want)
	}
}

func TestTheSheetWithTheTableIsRead(t *testing.T) {
	book := excelize.NewFile()
	add := func(sheet string, rows ...[]any) string {
		_, err := book.NewSheet(sheet)
		for i, row := range rows {
			err = errors.Join(err, book.SetSheetRow(sheet, fmt.Sprint("B", i+2), &row))
		}
		var b bytes.Buffer
		if err := errors.Join(err, book.Write(&b)); err != nil {
			t.Fatal(err)
		}
		return b.String()
	}
	add("Notes", []any{"user", "who rated"}, []any{"item", "a film"})
	text := add("Train", []any{"user", "item", "rating"}, []any{"u", int64(9780000000001), 1}, []any{"u", "007", 2.5})
	wantRatings(t, text, RatingsOptions{}, "u,007,2.5 u,9780000000001,1")
	_, err := ReadRatings(filetest.Saved(t, add("Test", []any{"v", "a", 1}, []any{"v", "b", 2})), RatingsOptions{})
	filetest.WantError(t, "two tables", err, `the sheets ["Train" "Test"] could each be the table`)
}

type repeated byte

func (r repeated) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(r)
	}
	return len(p), nil
}

func TestBombsAreRefused(t *testing.T) {
	_, err := ReadRatings(filetest.Saved(t, zipOf(t, map[string]io.Reader{"xl/workbook.xml": io.LimitReader(repeated(' '), 40<<20)})), RatingsOptions{})
	filetest.WantError(t, "a zip bomb", err, "unpacks to over 500 times its size")

	type row struct {
		User []byte `parquet:"user,plain"`
	}
	for _, codec := range []compress.Codec{&parquet.Zstd, &parquet.Gzip, &parquet.Snappy, &parquet.Brotli, &parquet.Lz4Raw} {
		write := func(size int) []byte {
			var b bytes.Buffer
			if err := parquet.Write(&b, []row{{make([]byte, size)}}, parquet.Compression(codec), parquet.SkipPageBounds("user"), parquet.SkipPageStatistics("user")); err != nil {
				t.Fatal(err)
			}
			return b.Bytes()
		}
		if codec == &parquet.Zstd {
			_, err = ReadRatings(filetest.Saved(t, string(write(40<<20))), RatingsOptions{})
			filetest.WantError(t, "a page bomb", err, "unpacks to over 500 times its size")
		}
		// The first page's header states its unpacked size in bytes 7 to 9.
		data := write(500_000)
		copy(data[7:], "\x80\x80\x01")
		_, err = ReadRatings(filetest.Saved(t, string(data)), RatingsOptions{})
		filetest.WantError(t, "a page of "+codec.String()+" that is larger than it says", err, "the Parquet file is damaged")
	}
}

func TestMatrixMarket(t *testing.T) {
	for text, want := range map[string]string{
		"array real general\n2 2\n1\nnan\n3\n4\n":                  "1,1,1 1,2,3 2,2,4",
		"array integer symmetric\n2 2\n1\n2\n3\n":                  "1,1,1 1,2,2 2,1,2 2,2,3",
		"Coordinate Real Symmetric\n%\n\n3 3 2\n1 1 1\n03 1 2.5\n": "1,1,1 1,3,2.5 3,1,2.5",
		"coordinate pattern general\n2 9 2\n1 9\n2 1\n":            "1,9,1 2,1,1",
	} {
		wantRatings(t, "%%MatrixMarket matrix "+text, RatingsOptions{}, want)
	}
}

func TestEncodings(t *testing.T) {
	for encoding, text := range map[string]string{
		"latin1": "M\xfcller,a,1\n", "Latin-1": "M\xfcller,a,1\n", "cp1252": "\ufeffMüller,a,1\n", "macintosh": "M\x9fller,a,1\n", "utf-8-sig": "Müller,a,1\n",
		"utf-16le": "M\x00\xfc\x00l\x00l\x00e\x00r\x00,\x00a\x00,\x001\x00",
	} {
		wantRatings(t, text, RatingsOptions{Encoding: encoding, Range: [2]float64{0, 2}}, "Müller,a,1")
	}
	for encoding, want := range map[string]string{
		"": "line 2: this is not UTF-8 text...--encoding", "utf8": "line 2: this is not UTF-8", "shift_jis": "line 2: this is not text in the encoding", "klingon": "is not known",
	} {
		_, err := ReadRatings(filetest.Saved(t, "u,a,1\nM\xfd,a,2\n"), RatingsOptions{Encoding: encoding})
		filetest.WantError(t, encoding, err, want)
	}
}

func FuzzBinaryFormats(f *testing.F) {
	for _, path := range append(fixtures(f, "*.parquet", 12), fixtures(f, "*.xlsx", 2)...) {
		f.Add(contents(f, path))
	}
	path := filetest.Saved(f, "")
	f.Fuzz(func(t *testing.T, data string) {
		if err := os.WriteFile(path, []byte(data), 0o666); err != nil {
			t.Skip(err)
		}
		if _, err := ReadRatings(path, RatingsOptions{}); err != nil && !strings.Contains(err.Error(), path) {
			t.Errorf("the error names no file: %v", err)
		}
	})
}
