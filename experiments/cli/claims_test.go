package cli

import (
	"encoding/csv"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cbirlab/cbirlab/configs"
	"github.com/cbirlab/cbirlab/experiments"
)

func TestPaperConfigsStateEveryClaim(t *testing.T) {
	stated := map[string]bool{}
	for _, name := range configs.Papers() {
		c, err := experiments.Load(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, claim := range c.Claims {
			if !strings.Contains(claim.Source, "§") {
				t.Errorf("%s: claim %s names no section", name, claim.ID)
			}
			if !claim.Question && len(c.Choices) == 0 {
				t.Errorf("%s: claim %s is judged under one reading only", name, claim.ID)
			}
			stated[strings.TrimRight(claim.ID, "abcde")] = true
		}
	}
	for paper, count := range map[string]int{"S": 17, "M": 9} {
		for i := range count {
			if id := fmt.Sprint(paper, i+1); !stated[id] {
				t.Errorf("no config states %s", id)
			}
		}
	}
}

func TestReproduce(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs every reading of every paper config")
	}
	t.Chdir(t.TempDir())
	run := func(args ...string) string {
		var out, messages strings.Builder
		if execute(t.Context(), append(args, "--set", "repeats=2"), &out, &messages) != 0 {
			t.Fatal(&messages)
		}
		return out.String()
	}
	read := func(path string) string {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	run("reproduce", "--shard", "2/3")
	lines := strings.Split(run("reproduce"), "\n")
	if len(lines) > 24 || slices.ContainsFunc(lines, func(line string) bool { return len(line) > 80 }) {
		t.Errorf("the summary does not fit 24 lines of 80 columns:\n%s", strings.Join(lines, "\n"))
	}
	for _, name := range configs.Papers() {
		rows, err := csv.NewReader(strings.NewReader(read("results/" + name + "/claims.csv"))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		for _, row := range rows[1:] {
			if row[slices.Index(rows[0], "standing")] == "" {
				t.Errorf("%s: claim %s has no standing", name, row[0])
			}
		}
		if configs.IsFigure(name) && !strings.Contains(read("results/fitted/"+name+"/config.toml"), "chosen to fit the paper") {
			t.Errorf("%s: the fitted figure does not say that it is", name)
		}
	}
	run("run", "shahabi-fig2b", "--readings", "--workers", "1", "--out", "alone")
	for _, file := range []string{"trials.csv", "claims.csv", "readings.csv"} {
		if read("alone/"+file) != read("results/shahabi-fig2b/"+file) {
			t.Errorf("%s differs from that of a run alone", file)
		}
	}
}
