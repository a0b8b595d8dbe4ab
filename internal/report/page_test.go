package report

import (
	"encoding/base64"
	"fmt"
	"html"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cbirlab/cbirlab/internal/store"
)

// downloads returns the files that a page holds, by name.
func downloads(t *testing.T, page string) map[string]string {
	files := map[string]string{}
	for _, m := range regexp.MustCompile(`download="([^"]*)" href="data:[^,]*,([^"]*)"`).FindAllStringSubmatch(page, -1) {
		content, err := base64.StdEncoding.DecodeString(html.UnescapeString(m[2]))
		if err != nil {
			t.Fatal(err)
		}
		files[m[1]] = string(content)
	}
	return files
}

func TestPageHoldsItsFiles(t *testing.T) {
	r := write(t, t.TempDir(), results(t, small))
	page := read(t, r.Dir, store.PageFile)
	files := downloads(t, page)
	for name := range strings.FieldsSeq("toy.svg toy.png toy.pdf toy.tex toy-table.tex toy-table.md toy-table.html summary.csv comparisons.csv claims.csv") {
		if files[name] != read(t, r.Dir, name) {
			t.Errorf("the page's %s is not the folder's", name)
		}
	}
	mustContain(t, files["toy.toml"], "repeats = 3")
	mustContain(t, visible(page), "cbirlab run ./toy.toml", "repeats = 3", "Minus A", "Note: the log was made from labels")
}

func TestPageOfAPartSaysSo(t *testing.T) {
	dir := t.TempDir()
	if _, err := Write(dir, results(t, small), results(t, strings.Replace(small, "3", "2", 1)), &store.Manifest{}); err != nil {
		t.Fatal(err)
	}
	page := read(t, dir, store.PageFile)
	mustContain(t, page, "cover 8 method runs", "config.toml cover 12")
	mustContain(t, downloads(t, page)["toy.toml"], "repeats = 2")
}

func TestPageNamesNoFolder(t *testing.T) {
	home := filepath.ToSlash(filepath.Join(t.TempDir(), "alice"))
	r := write(t, t.TempDir(), results(t, fmt.Sprintf(`title = "Either/or"
		sweep.data.file = ["%[1]s/one/r.csv", "%[1]s/two/r.csv", "%[1]s/one/s.csv"]
		[method.mine]
		command = ["%[1]s/bin/python", "alice/mine.py", "--weights=%[1]s/w.npy", 'C:\Users\alice\x.txt']
		workdir = %[1]q
		files = ["../alice/lib.py"]
		cache = "%[1]s/cache/"
		network = "org/model"
		[method.yours]
		function = "%[1]s/yours.py:fit"
		python = "%[1]s/bin/python"`, home)))
	page := read(t, r.Dir, store.PageFile)
	text := visible(page)
	for _, content := range downloads(t, page) {
		text += content
	}
	if at := strings.Index(text, "alice"); at >= 0 {
		t.Errorf("the page names a folder: %s", text[max(0, at-80):at+20])
	}
	mustContain(t, text, `["python", "mine.py", "--weights=w.npy", "x.txt"]`, `"yours.py:fit"`, `["one/r.csv", "two/r.csv", "s.csv"]`,
		`workdir = "."`, `"org/model"`, `"Either/or"`)
}

func TestCommitIsNamedWhereThereIsOne(t *testing.T) {
	for version, want := range map[string]string{
		"(devel)":                              "cbirlab: a development build; Go",
		"v0.2.0":                               "cbirlab: v0.2.0; Go",
		"v0.1.1-0.20270104111000-f60e557abcde": "Commit: f60e557abcde;",
		"v0.1.0-12-ga9a4aaf-dirty":             "Commit: a9a4aaf, with changes",
		"a9a4aaf":                              "Commit: a9a4aaf;",
	} {
		var text strings.Builder
		for _, s := range provenance(&store.Manifest{Version: version}) {
			fmt.Fprintf(&text, "%s: %s; ", s.Name, s.Value)
		}
		mustContain(t, text.String(), want)
	}
}
