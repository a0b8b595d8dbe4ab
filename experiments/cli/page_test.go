package cli

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Whoever has only the page and the data files can repeat the run.
func TestThePageRepeatsItsRun(t *testing.T) {
	put := func(path, content string) {
		t.Helper()
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	get := func(path string) string {
		t.Helper()
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	var ratings strings.Builder
	ratings.WriteString("user,item,rating\n")
	for i := range 600 { // two groups of users with opposite tastes
		fmt.Fprintf(&ratings, "u%d,i%d,%d\n", i/20, i%20, 1+4*((i/20+i%20)%2))
	}

	t.Chdir(t.TempDir())
	put("private/films.csv", ratings.String())
	put("mine.toml", `study = "incomplete"
		repeats = 5
		methods = ["bias", "edc"]
		dataset.films.ratings = "private/films.csv"
		dataset.simulated.images = 10
		score = { metrics = ["rmse", "ndcg"], top = 3, relevant = 0.5 }
		method.edc.tune = { k = [1, 2] }`)
	inProcess(t, "run", "mine.toml", "--set", "repeats=2")
	page, trials := html.UnescapeString(get("results/mine/report.html")), get("results/mine/trials.csv")
	if !regexp.MustCompile(`(?s)Tuned values</h2>.*?films.*?k=2</td><td>2 of 2.*?simulated`).MatchString(page) {
		t.Error("the page does not say that tuning chose two clusters for the films")
	}
	if table := get("results/mine/mine-table.md"); !strings.Contains(table, "films: nDCG@3 ↑") {
		t.Errorf("the table does not name the depth of its ranking metric:\n%s", table)
	}
	saved := regexp.MustCompile(`(?s)download="(mine.toml)" href="data:[^,]*,([^"]*)".*?<pre>cbirlab (.*?)</pre>`).FindStringSubmatch(page)
	if saved == nil {
		t.Fatal("the page has no config and command")
	}
	config, err := base64.StdEncoding.DecodeString(saved[2])
	if err != nil || strings.Contains(page+string(config), "private/") {
		t.Fatalf("the config is damaged, or a folder is named: %v", err)
	}

	t.Chdir(t.TempDir())
	put("films.csv", ratings.String())
	put(saved[1], string(config))
	inProcess(t, strings.Fields(saved[3])...)
	if get("results/mine/trials.csv") != trials {
		t.Error("the page's command gave other results")
	}
}
