package dataset

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/sim/internal/filetest"
)

var twoVectors = &algos.Matrix{Rows: 2, Cols: 3, Data: []float32{1, -2, 0, 100, 3, -4}}

func TestVectorsInEveryFormat(t *testing.T) {
	for _, path := range fixtures(t, "vectors-*", 10) {
		for _, mapped := range []bool{false, true} {
			got, err := ReadVectors(path, mapped)
			if diff := cmp.Diff(twoVectors, got); err != nil || diff != "" {
				t.Errorf("%s: error %v, difference %s", path, err, diff)
			}
		}
	}
	for _, path := range fixtures(t, "images.*", 3) {
		got, err := ReadImageTable(path, Format{})
		if err != nil || !cmp.Equal(twoVectors, got.Corpus.Features) || got.Features[2] != "embedding_3" {
			t.Errorf("%s: got %+v and %v", path, got, err)
		}
	}
}

// npyFile returns a .npy file with the given header and float32 data.
func npyFile(kind, shape string, data ...float32) string {
	header := fmt.Sprintf("%-117s\n", fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': %s, }", kind, shape))
	b, _ := binary.Append([]byte("\x93NUMPY\x01\x00\x76\x00"+header), binary.LittleEndian, data)
	return string(b)
}

func TestBadVectorsAreRefused(t *testing.T) {
	nan := make([]float32, 16)
	nan[13] = float32(math.NaN())
	for text, want := range map[string]string{
		npyFile("<f4", "(4, 4)", nan...):                   "row 3, column 1, counting from 0, is NaN",
		npyFile("<f4", "(1, 2)", 1, float32(math.Inf(-1))): "row 0, column 1, counting from 0, is -Inf",
		npyFile("<f4", "(2, 2)", 1, 2, 3):                  "cut short",
		npyFile("<f4", "(2,)", 1, 2):                       "its shape is [2]",
		npyFile("<f4", "(0, 2)"):                           "it has 0 rows",
		npyFile("<f4", "(99999999999, 99999999999)"):       "the limits are",
		npyFile("<c8", "(1, 1)", 1, 2):                     `the type "<c8"`,
		npyFile("|O", "(1, 1)"):                            `the type "|O"`,
		"\x93NUMPY\x02\x00\xff\xff\xff\xff":                "its header is damaged",
		"\x93NUMPY\x01\x00\x02\x00ab":                      "its header is damaged",
		"1,2\n3,nan\n":                                     `line 2, column 2: "nan" is not a number`,
		"id,x\n1,0.5\n":                                    "features alone",
	} {
		_, err := ReadVectors(filetest.Saved(t, text), false)
		filetest.WantError(t, text, err, "f.csv..."+want)
	}
	ragged := filepath.Join(t.TempDir(), "f.fvecs")
	_ = os.WriteFile(ragged, []byte("\x01\x00\x00\x00....\x02\x00\x00\x00...."), 0o666)
	_, err := ReadVectors(ragged, false)
	filetest.WantError(t, ragged, err, "row 1, counting from 0, does not have the 1 values")
}

func TestVectorsWithAndWithoutATable(t *testing.T) {
	const vectors = "testdata/formats/vectors-f4.npy"
	for table, want := range map[string]string{
		"": "[0 1] [all] []", "image\na b.jpg\nc\n": "[a b.jpg c] [all] []", "a\nb\n": "[a b] [all] []",
		"file,label,year\na,x,1999\nb,y,\n": "[a b] [all] [x y]", "image,database,f\na,d,1\nb,e,2\n": "[a b] [d e] []",
		"label\n7\n7\n": "[0 1] [all] [7]", "db,class\nd,x\ne,y\n": "[0 1] [d e] [x y]",
	} {
		files := ImageFiles{Vectors: vectors}
		if table != "" {
			files.Table = filetest.Saved(t, table)
		}
		got, err := ReadImages(files)
		if err != nil || fmt.Sprint(got.Images, got.Databases, got.Concepts) != want || !cmp.Equal(twoVectors, got.Corpus.Features) {
			t.Errorf("%q: got %+v and %v, want %s", table, got, err, want)
		}
	}
	_, err := ReadImages(ImageFiles{Vectors: vectors, Table: filetest.Saved(t, "image\na\nb\nc\n")})
	filetest.WantError(t, "three rows", err, "vectors-f4.npy has 2 vectors...f.csv has 3 images")
	_, err = ReadImages(ImageFiles{Vectors: vectors, Trace: filetest.Saved(t, "query,image\nq,1\nq,2\n")})
	filetest.WantError(t, "a log that counts from 1", err, `line 3...image "2" is no row of...from 0 to 1`)
}

func TestATableNeedsNoDatabases(t *testing.T) {
	for _, text := range []string{"image,x,y\na,0.5,1\nb,2,3\n", "image,0,1\na,0.5,1\nb,2,3\n", "a,0.5,1\nb,2,3\n"} {
		got, err := ReadImageTable(filetest.Saved(t, text), Format{})
		if err != nil || fmt.Sprint(got.Images, got.Databases, got.Corpus.Features.Data) != "[a b] [all] [0.5 1 2 3]" {
			t.Errorf("%q: got %+v and %v", text, got, err)
		}
	}
}

func TestAFeatureIsNotTakenForTheIDs(t *testing.T) {
	for _, text := range []string{"x,y,label\n0.5,1,cat\n2.5,3,dog\n", "0.5,1.5,2\n2,3,1\n", `{"embedding": [1, 2]}`} {
		_, err := ReadImageTable(filetest.Saved(t, text), Format{})
		filetest.WantError(t, text, err, "seems to hold a feature...--vectors")
		if _, err := ReadImageTable(filetest.Saved(t, text), Format{Columns: "image=1"}); err != nil {
			t.Errorf("%q, as advised: %v", text, err)
		}
	}
}

func TestColumnsThatAreNoFeatures(t *testing.T) {
	const rows = "a,d,0.5,%s\nb,d,1,%s\nc,d,2,%s\nd,d,-3,%s\n"
	for name, cells := range map[string][]any{
		"id": {"0", "1", "2", "30"}, "owner_id": {"7", "7", "3", "1"}, "n": {"1", "2", "3", "4"}, "fold": {"0", "1", "1", "0"}, "width": {"640", "640", "480", "640"},
		"taken": {"1700000000", "1700000300", "1600000000", "1700000001"},
	} {
		path := filetest.Saved(t, "image,database,f,"+name+"\n"+fmt.Sprintf(rows, cells...))
		_, err := ReadImageTable(path, Format{})
		filetest.WantError(t, name, err, fmt.Sprintf("column 4 (%q) does not seem to hold a feature...--columns feature=f ", name))
		for columns, want := range map[string][]string{"feature=f": {"f"}, "feature=3..4": {"f", name}} {
			if got, err := ReadImageTable(path, Format{Columns: columns}); err != nil || !slices.Equal(got.Features, want) {
				t.Errorf("%s with %s: got %+v and %v", name, columns, got, err)
			}
		}
	}
}

func TestTracesThatSayMore(t *testing.T) {
	want := []retrieval.Pattern{{Query: 2, Images: []int{0, 2}, Freq: 1}}
	for _, c := range []struct {
		text, columns, summary string
		skipped                int
	}{
		{"query,image,relevance\nq,c,1\nq,a,1\nq,b,0\n", "", `1 row not marked in column 3 ("relevance")`, 0},
		{"Clicked,qid,photo\n,q,c\nTRUE,q,a\nfalse,q,b\n", "", "1 row not marked", 0},
		{"query,image,grade\nq,c,3\nq,b,-1\nq,a,2\n", "", "1 row not marked", 0},
		{"q,c,1\nq,a,1\nq,b,0\n", "relevance=3", "1 row not marked", 0},
		{"query,image,rank,note\nq,c,1,x\nq,a,2,y\n", "", `not used: column 3 ("rank"), column 4 ("note")`, 0},
		{"q,c\nq,gone\nq,a\n", "", `skipped 1 row...such as "gone" on line 2`, 1},
		{"p,gone\nq,gone\nq,c\nq,a\n", "", "skipped 2 rows", 2},
	} {
		got, err := ReadTrace(filetest.Saved(t, c.text), traceImages, Format{Columns: c.columns})
		if err != nil || !cmp.Equal(want, got.Patterns) || got.Skipped != c.skipped {
			t.Errorf("%q: got %+v and %v", c.text, got, err)
			continue
		}
		filetest.WantError(t, c.text, errors.New(got.Summary), c.summary)
	}
	for text, want := range map[string]string{
		"query,image,ok\nq,c,yes\nq,a,no\n":     `column 3 ("ok") may say which images were marked...--trace-columns relevance=ok`,
		"query,image,score\nq,c,3\nq,a,0\n":     "may say which images were marked",
		"query,image,relevance\nq,c,0\nq,a,1\n": "line 2...put the query image first",
		"query,image,relevance\nq,c,1\nq,a,\n":  "line 3...not a number, yes or no",
		"q,c,1\nq,a,0\n":                        "line 2...--trace-columns relevance=3",
		"query,image\nq,other\nq,another\n":     "line 2...lacks the images of 2 of the trace's 2 rows",
	} {
		_, err := ReadTrace(filetest.Saved(t, text), traceImages, Format{})
		filetest.WantError(t, text, err, want)
	}
}

func TestTracesWithoutATable(t *testing.T) {
	train := filetest.Saved(t, "query,image,time\nq1,10,7\nq1,9,5\nq2,10,3\nq2,9,4\n")
	got, err := ReadImages(ImageFiles{Trace: train, Test: filetest.Saved(t, "q1,2\nq1,10\nq3,10\nq3,9\n"), Times: true})
	if err != nil {
		t.Fatal(err)
	}
	both := retrieval.Pattern{Query: 2, Images: []int{1, 2}, Freq: 1}
	want := &Images{inOneDatabase([]string{"2", "9", "10"}, algos.NewMatrix(3, 0)),
		&QueryLog{Patterns: []retrieval.Pattern{both, both}, Times: []float64{5, 3}},
		&QueryLog{Patterns: []retrieval.Pattern{{Query: 0, Images: []int{0, 2}, Freq: 1}, both}}}
	if diff := cmp.Diff(want, got, butSummary); diff != "" {
		t.Error(diff)
	}
	_, err = ReadImages(ImageFiles{Trace: train, Test: filetest.Saved(t, "q9,9\nq2,10\nq2,9\n")})
	filetest.WantError(t, "an overlap", err, `line 2: query "q2", with the same images, is also on line 4 of the training trace`)
}

func FuzzVectors(f *testing.F) {
	for _, path := range fixtures(f, "vectors-*", 10) {
		f.Add([]byte(contents(f, path)))
	}
	path := filepath.Join(f.TempDir(), "f.fvecs")
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(path, data, 0o666); err != nil {
			t.Skip(err)
		}
		m, err := ReadVectors(path, false)
		if err == nil && (len(m.Data) != m.Rows*m.Cols || slices.ContainsFunc(m.Data, func(x float32) bool { return !(x*x <= math.MaxFloat32) })) {
			t.Errorf("got %+v", m)
		} else if err != nil && !strings.Contains(err.Error(), path) {
			t.Errorf("the error names no file: %v", err)
		}
	})
}

func BenchmarkOpenVectors(b *testing.B) {
	const rows, cols = 1_000_000, 256
	path := filetest.Saved(b, npyFile("<f4", fmt.Sprintf("(%d, %d)", rows, cols)))
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err == nil {
		_, err = io.CopyN(f, repeated(0x3c), 4*rows*cols)
	}
	if err := errors.Join(err, f.Close()); err != nil {
		b.Fatal(err)
	}
	for _, mapped := range []bool{true, false} {
		b.Run(fmt.Sprint("mapped=", mapped), func(b *testing.B) {
			for b.Loop() {
				if _, err := ReadImages(ImageFiles{Vectors: path, Map: mapped}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
