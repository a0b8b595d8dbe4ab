package dataset

import (
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/algos/features"
	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/sim/internal/filetest"
)

// sameInEveryForm reads a comma-separated file as it is, and as people and their
// tools also save it. Its cells hold no commas or quotes, and only numbers a point.
func sameInEveryForm[T any](t *testing.T, text string, needsHeader bool, want T, read func(path string) (T, error)) {
	t.Helper()
	header, rows, _ := strings.Cut(text, "\n")
	numbered := ""
	for i, row := range strings.Split(strings.TrimSpace(rows), "\n") {
		numbered += fmt.Sprintf("%d,%s\n", i, row)
	}
	forms := map[string]string{
		"plain":      text,
		"Excel":      "\ufeffA title;;\r\n\r\n" + strings.NewReplacer(",", ";", ".", ",", "\n", "\r\n").Replace(text),
		"tabs":       strings.ReplaceAll(text, ",", "\t"),
		"quoted":     `"` + strings.NewReplacer(",", `","`, "\n", "\"\n\"").Replace(strings.TrimSpace(text)) + `"`,
		"decomposed": header + "\n" + strings.ReplaceAll(rows, "ü", "u\u0308"),
		"pandas":     "," + header + "\n" + numbered,
		"R":          strings.ReplaceAll(header+"\n"+numbered, ",", "\t"),
	}
	maps.Copy(forms, otherFormats(t, text))
	if !needsHeader {
		forms["no header"] = rows
	}
	for name, text := range forms {
		got, err := read(filetest.Saved(t, text))
		if diff := cmp.Diff(want, got, butSummary, cmpopts.EquateNaNs(), cmp.AllowUnexported(Terms{})); err != nil || diff != "" {
			t.Errorf("%s: error %v, difference %s", name, err, diff)
		}
	}
}

var annsTerms = &Terms{own: map[string]map[string]float64{"ann": {"low": 0.25, "so so": 0.4}, "Müller": {"high": 1}}}

func TestReadTerms(t *testing.T) {
	sameInEveryForm(t, "User,Term,Value\nann,LOW,0.25\nann,so-so,0.4\nMüller,high,1\n", false, annsTerms, func(path string) (*Terms, error) { return ReadTerms(path, Format{}) })
}

func TestReadMemberships(t *testing.T) {
	want := &Memberships{Users: []string{"Müller", "ann", "bob"}, Images: []string{"p2", "p10"}, Classes: []string{"classic", "dark"},
		Cells: &algos.Sparse{Rows: 3, Cols: 4, Start: []int{0, 1, 3, 5}, Index: []int32{0, 1, 2, 0, 3}, Value: []float32{1, 0.9, 0.25, 0.3, 0}}}
	read := func(path string) (*Memberships, error) { return ReadMemberships(path, annsTerms, Format{}) }
	sameInEveryForm(t, "user,image,class,value\nann,p2,dark,low\nann,p10,classic,Very_High\nbob,p2,classic,low\n"+
		"bob,p10,dark,0\nbob,p2,dark,NA\nMüller,p2,classic,high\n", false, want, read)
	var b strings.Builder
	_ = want.Write(&b)
	sameInEveryForm(t, b.String(), false, want, read)
}

func TestReadTrust(t *testing.T) {
	want := &TrustList{ByUser: map[string][]TrustEntry{"ann": {{1, 0.25}, {0, 0.5}}, "Müller": {{0, 1}}}}
	sameInEveryForm(t, "user,evaluator,confidence\nann,Müller,low\nann,edge detector,0.5\nMüller,edge detector,high\n", false, want,
		func(path string) (*TrustList, error) {
			return ReadTrust(path, annsTerms, []string{"edge detector", "Müller"}, Format{})
		})
}

func TestReadAttributes(t *testing.T) {
	want := &Attributes{Images: []string{"p2", "p1"}, Columns: []Attribute{{Name: "cost", Numbers: []float64{4500.5, math.NaN()}}, {Name: "maker", Text: []string{"Dürer", "7"}}}}
	sameInEveryForm(t, "image,cost,maker\np2,4500.5,Dürer\np1,NA,7\n", true, want, func(path string) (*Attributes, error) {
		a, err := ReadAttributes(path, Format{})
		if err == nil {
			filetest.WantError(t, path, a.Columns[1].NotNumber, `("maker"): "Dürer" is not a number`)
			a.Columns[0].Text, a.Columns[1].NotNumber = nil, nil
		}
		return a, err
	})
}

func TestReadImageTable(t *testing.T) {
	want := &ImageTable{Images: []string{"c", "a", "b"}, Databases: []string{"d2", "d10"}, Features: []string{"f1", "f2"},
		Concept: []int{1, 0, 1}, Concepts: []string{"Küste", "sky"},
		Corpus: &retrieval.Corpus{Features: &algos.Matrix{Rows: 3, Cols: 2, Data: []float32{4.5, -1.5, 0, 0, 1, 9}}, Database: []int{1, 0, 0}, Databases: 2}}
	read := func(path string) (*ImageTable, error) { return ReadImageTable(path, Format{}) }
	sameInEveryForm(t, "image,database,concept,f1,f2\nc,d10,sky,4.5,-1.5\na,d2,Küste,0,0\nb,d2,sky,1,9\n", false, want, read)
	sameInEveryForm(t, "f1,Label,DB,note,f2,File name\n4.5,sky,d10,ok,-1.5,c\n0,Küste,d2,,0,a\n1,sky,d2,,9,b\n", true, want, read)
	var b strings.Builder
	_ = want.Write(&b)
	sameInEveryForm(t, b.String(), false, want, read)
}

func TestPhotoFeaturesReturnToTheirOrder(t *testing.T) {
	names := features.ImageFeatureNames()
	slices.Reverse(names)
	table, err := ReadImageTable(filetest.Saved(t, "image,database,"+strings.Join(names, ",")+"\na,d,"+strings.Repeat("0,", 18)+"1\n"), Format{})
	if err != nil || table.Features[0] != "black" || table.Corpus.Features.Data[0] != 1 {
		t.Errorf("got %v and %v", table, err)
	}
}

var traceImages = []string{"a", "b", "c", "ü"}

func TestReadTrace(t *testing.T) {
	// q4 repeats q1; q3 has the same images but another query image.
	want := &QueryLog{Patterns: []retrieval.Pattern{{Query: 2, Images: []int{0, 1, 2}, Freq: 3.5}, {Query: 3, Images: []int{3}, Freq: 7}, {Query: 0, Images: []int{0, 1, 2}, Freq: 1}}}
	read := func(path string) (*QueryLog, error) { return ReadTrace(path, traceImages, Format{}) }
	sameInEveryForm(t, "query,image,freq\nq1,c,2.5\nq2,ü,7\nq1,a,2.5\nq1,b,\nq3,a,\nq3,b,\nq3,c,\nq4,c,\nq4,b,\nq4,a,\nq4,a,\n", false, want, read)
	var b strings.Builder
	_ = WriteTrace(&b, want.Patterns, traceImages)
	sameInEveryForm(t, b.String(), false, want, read)
	want.Patterns = []retrieval.Pattern{{Query: 1, Images: []int{0, 1}, Freq: 1}}
	sameInEveryForm(t, "Query ID,Image,time\n1,b,881250949\n1,a,881250950\n", false, want, read)
}

// fileReaders reads each format, and keeps only the error.
var fileReaders = map[string]func(path string) error{
	"ratings":     func(path string) error { _, err := ReadRatings(path, RatingsOptions{}); return err },
	"memberships": func(path string) error { _, err := ReadMemberships(path, annsTerms, Format{}); return err },
	"terms":       func(path string) error { _, err := ReadTerms(path, Format{}); return err },
	"trust":       func(path string) error { _, err := ReadTrust(path, nil, []string{"bob"}, Format{}); return err },
	"attributes":  func(path string) error { _, err := ReadAttributes(path, Format{}); return err },
	"table":       func(path string) error { _, err := ReadImageTable(path, Format{}); return err },
	"trace":       func(path string) error { _, err := ReadTrace(path, traceImages, Format{}); return err },
}

var badTables = []struct{ format, text, want string }{
	{"memberships", "bob,p,dark,so so\n", `line 1, column 4: "so so" is neither a number nor a term of user "bob"`},
	{"memberships", "ann,p,dark,hihg\n", `did you mean "high"?...so so`},
	{"memberships", "ann,p,dark,5\n", "5 is not from 0 to 1"},
	{"memberships", "ann,p,dark,1\nann,p,dark,0\n", "line 2...on line 1"},
	{"memberships", "user,image,value\nann,p,1\n", "expected user,image,class,value"},
	{"memberships", "ann,p,dark,1\nbob,p,Dark,0\n", `line 2, column 3: "Dark" is spelt "dark" above`},
	{"terms", "ann,low,0.1\nann,Low,0.2\n", "line 2...on line 1"},
	{"terms", "ann,low,0.1\nann,1,0.2\n", "a term must be a word"},
	{"terms", "ann,low,2\n", "not a number from 0 to 1"},
	{"trust", "ann,bbo,1\n", `line 1, column 2: evaluator "bbo" has no memberships...did you mean "bob"?`},
	{"trust", "ann,bob,1\nann,bob,low\n", "line 2...on line 1"},
	{"attributes", "p1,4500\np2,10\n", "expected a header"},
	{"attributes", "p1,4500,Monet\np2,10,Klee\n", "expected a header"},
	{"attributes", "image,cost\np1,1\np1,2\n", `line 3, column 1 ("image"): image "p1" is also on line 2`},
	{"attributes", "image,cost,Cost\np1,1,2\n", "column 2 has the same name"},
	{"attributes", "image,cost\np1,\"4,500\"\n", "a decimal mark or a thousands separator"},
	{"table", "image,database,f\na,d,1x\n", `line 2, column 3 ("f"): "1x" is not a number`},
	{"table", "image,database,f\na,d,1\nb,d,\n", "line 3, column 3"},
	{"table", "image,database,f\na,d,1\na,e,1\n", "also on line 2"},
	{"table", "image,shard,f\na,1,2\n", `column 2 ("shard") does not seem to hold a feature`},
	{"table", "image,database,note\na,d,x\n", "there is no feature"},
	{"trace", "q1,aa\nq1,bb\n", `line 1, column 2: image "aa" is not in the image table; did you mean "a"?`},
	{"trace", "q1,a,2\nq1,b,3\n", "frequency 3 here and 2 on line 1"},
	{"trace", "query,image,freq\nq1,a,0\n", "not a number above 0"},
	{"trace", "query,image\n", "found no queries"},
}

func TestBadTablesAreRefused(t *testing.T) {
	for _, c := range badTables {
		filetest.WantError(t, c.text, fileReaders[c.format](filetest.Saved(t, c.text)), c.want)
	}
}

func FuzzUsersFiles(f *testing.F) {
	for _, c := range badTables {
		f.Add(c.text)
	}
	f.Add("title\n;user;a;b\n0;u;1,5;\n1;v;;2\n")
	path := filetest.Saved(f, "")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Skip(err)
		}
		for format, read := range fileReaders {
			if err := read(path); err != nil && !strings.Contains(err.Error(), path) {
				t.Errorf("%s: the error names no file: %v", format, err)
			}
		}
		var values []float32
		if ratings, err := ReadRatings(path, RatingsOptions{Duplicates: "mean"}); err == nil {
			values = ratings.Cells.Value
		}
		if slices.ContainsFunc(values, func(x float32) bool { return !(x >= 0 && x <= 1.00001) }) {
			t.Errorf("values beyond 0 to 1: %v", values)
		}
	})
}
