package report

import (
	"fmt"
	"html"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/store"
	"github.com/cbirlab/cbirlab/internal/table"
)

const (
	small     = "repeats = 3\nsweep.data.size = [1, 2]\n[[figure]]\nwidth = '50mm'\n"
	claimText = "[[claim]]\nid = %q\nsays = %q\nmetric = 'error'\nmethod = 'b'\ndifference = { above = 0 }\n"
)

// results returns a table in which method a scores 9, 10, 11 and method b 18, 20, 22, plus the point.
func results(t testing.TB, text string) *table.Table {
	var size float64
	study := &config.Study{Name: "toy", Keys: []study.Key{study.Float(&size, "data.size", 0, 1e6, "the size"), study.Path(new(string), "data.file", "")},
		Methods: []study.DeclaredMethod{{MethodInfo: study.MethodInfo{Name: "a", Label: "A"}}, {MethodInfo: study.MethodInfo{Name: "b", Label: "B"}}}, DefaultMethods: []string{"a", "b"}, OutsideMethods: true,
		Metrics: []study.MetricInfo{{Name: "error", Label: "Error", Better: study.Lower}}}
	c, err := config.Parse("toy.toml", ".", []byte("study = 'toy'\n"+text), nil, []*config.Study{study})
	if err != nil {
		t.Fatal(err)
	}
	c.Name = "toy"
	all := table.New(c)
	for point := range c.Points() {
		for method := range c.Methods {
			for repeat := range c.Repeats {
				all.Runs(point, method)[repeat] = table.Run{State: table.Done, Scores: []table.Score{{Value: float64(point + (method+1)*(9+repeat))}}}
			}
		}
	}
	return all
}

func write(t testing.TB, dir string, all *table.Table) *Report {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	r, err := Write(dir, all, all, &store.Manifest{Version: "v1.2.3", Notes: []string{"the log was made from labels"}, Inputs: map[string]string{"data.file=r.csv": "c0ffee"}})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func writeIndex(t *testing.T, dir string, reports ...*Report) {
	if err := WriteIndex(dir, reports, nil, io.Discard); err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path ...string) string {
	text, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func printed(r *Report) string {
	var b strings.Builder
	r.Print(&b)
	return b.String()
}

func mustContain(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%.3000s", want, text)
		}
	}
}

func listDir(t *testing.T, dir string) string {
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return strings.Join(names, " ")
}

// With 2 degrees of freedom, t(0.975) is 4.303, and t = 10√3 has p = 0.0033, which Holm doubles.
func TestPrint(t *testing.T) {
	want := `toy: Error; lower is better. Means of 3 repeats, ± half the 95% interval, which covers the variation among repeats.

data.size  method        mean      minus a  Holm p
1          a       10.0 ± 2.5
           b       20.0 ± 5.0  +10.0 ± 2.5   0.007
2          a       11.0 ± 2.5
           b       21.0 ± 5.0  +10.0 ± 2.5   0.007

H1 holds: B errs more
`
	got := printed(write(t, t.TempDir(), results(t, small+fmt.Sprintf(claimText, "H1", "B errs more"))))
	if diff := cmp.Diff(want, got[:min(len(got), len(want))]); diff != "" {
		t.Error(diff)
	}
}

func TestFiles(t *testing.T) {
	whole, reference := t.TempDir(), t.TempDir()
	write(t, whole, results(t, strings.Replace(small, "50mm", "90mm", 1)))
	if err := WriteSmall(reference, results(t, small)); err != nil {
		t.Fatal(err)
	}
	want := []string{"claims.csv comparisons.csv report.html summary.csv timings.csv toy-table.html toy-table.md toy-table.tex toy.pdf toy.png toy.svg toy.tex trials.csv", "claims.csv toy.svg"}
	if diff := cmp.Diff(want, []string{listDir(t, whole), listDir(t, reference)}); diff != "" {
		t.Error(diff)
	}
	page := read(t, whole, store.PageFile)
	mustContain(t, page, "v1.2.3", "c0ffee", "the size")
	mustContain(t, html.UnescapeString(page), `src="data:image/svg+xml;base64,`, `srcset="data:image/svg+xml;base64,`)
	for _, link := range regexp.MustCompile(`(?:href|src|srcset)="([^"]*)"`).FindAllStringSubmatch(page, -1) {
		if strings.Contains(link[1], "://") || strings.Contains(link[1], "ZgotmplZ") {
			t.Errorf("the page refers to %.80s", link[1])
		}
	}
}

func TestRowsAreSavedBeforeAnyDrawing(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "toy.svg"), 0o777); err != nil {
		t.Fatal(err)
	}
	all := results(t, small)
	if _, err := Write(dir, all, all, &store.Manifest{}); err == nil || !strings.Contains(err.Error(), "toy.svg") {
		t.Errorf("got %v, want an error that names the figure", err)
	}
	mustContain(t, listDir(t, dir), "trials.csv", "summary.csv", "comparisons.csv", "claims.csv")
}

func TestTextStaysText(t *testing.T) {
	const text = "Müller α = 0.5 a_b & 5% </script><script>x</script> =1+1"
	all := results(t, fmt.Sprintf("title = %q\nmethod.a.label = %[1]q\n", text)+small+fmt.Sprintf(claimText, "=1+1", text))
	all.Config.Claims[0].Says = text + "\x1b[2J"
	all.Config.Name = "shyu-fig#b: 5%"
	root := t.TempDir()
	r := write(t, filepath.Join(root, "x?y"), all)
	writeIndex(t, root, r)
	for _, page := range []string{read(t, r.Dir, store.PageFile), read(t, root, "index.html")} {
		if strings.Contains(page, "script>") {
			t.Error("a label became markup")
		}
		mustContain(t, html.UnescapeString(page), text)
	}
	mustContain(t, read(t, root, "index.html"), `href="x%3Fy/report.html"`)
	if strings.Contains(printed(r), "\x1b") {
		t.Error("a control character reached the terminal")
	}
}

func TestFailuresAreShownEverywhere(t *testing.T) {
	root, all := t.TempDir(), results(t, small)
	all.Runs(1, 1)[2] = table.Run{State: table.Failed, Error: "token=hunter2"}
	r := write(t, filepath.Join(root, "toy"), all)
	writeIndex(t, root, r)
	page := read(t, r.Dir, store.PageFile)
	mustContain(t, printed(r), all.Shortfall(), "of 3 repeats, 1 unfinished")
	mustContain(t, page, all.Shortfall(), "--method b --point 1 --repeat 2")
	mustContain(t, read(t, root, IndexFile), all.Shortfall())
	if strings.Contains(page, "hunter2") {
		t.Error("the page shows what a program printed")
	}
}

func TestHugeSweepIsLeftToTheFiles(t *testing.T) {
	text := printed(write(t, t.TempDir(), results(t, "repeats = 2\nsweep.data.size = {from = 1, to = 1000, step = 1}\n[[figure]]\nwidth = '50mm'")))
	mustContain(t, text, "2000 rows, too many to show")
	if strings.Count(text, "\n") > 1 {
		t.Errorf("%d lines were printed", strings.Count(text, "\n"))
	}
}

func TestVerdictsAreInTheOrderOfTheirIDs(t *testing.T) {
	want := []string{"M9", "S2a", "S2b", "S2b[k=10]", "S2b[k=5]", "S10"}
	got := []string{"S10", "S2b", "S2b[k=10]", "M9", "S2b[k=5]", "S2a"}
	slices.SortStableFunc(got, compareIDs)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func BenchmarkWrite(b *testing.B) {
	for name, text := range map[string]string{
		"small":   "sweep.data.size = [1, 2, 3, 4, 5]",
		"points":  "repeats = 1\nsweep.data.size = {from = 1, to = 100000, step = 1}",
		"repeats": "repeats = 100000",
	} {
		all := results(b, text)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				write(b, b.TempDir(), all)
			}
		})
	}
}
