package report

import (
	"fmt"
	"html"
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"

	"github.com/cbirlab/cbirlab/configs"
	"github.com/cbirlab/cbirlab/internal/claims"
	"github.com/cbirlab/cbirlab/internal/store"
)

// judged returns a claim with those verdicts under data.size = 1 and 2.
func judged(id string, standing claims.Standing, verdicts ...claims.Verdict) claims.Result {
	r := claims.Result{ID: id, Says: "Sentence " + id, Verdict: verdicts[0], Standing: standing}
	for i, v := range verdicts {
		r.Outcomes = append(r.Outcomes, claims.Outcome{Reading: claims.Reading{{Key: "data.size", Value: fmt.Sprint(i + 1), Default: i == 0}}, Verdict: v})
	}
	if standing == claims.Depends {
		r.DecidingKey, r.FailsUnder, r.HoldsUnder = "data.size", r.Outcomes[0].Reading, r.Outcomes[1].Reading
	}
	return r
}

func namedReport(t *testing.T, dir, text string) *Report {
	all := results(t, text)
	all.Config.Name = filepath.Base(dir)
	return write(t, dir, all)
}

// smallIndex returns a folder with an index over one figure, its fitted twin, four claims and a question.
func smallIndex(t *testing.T) string {
	root := t.TempDir()
	const figure = "repeats = 3\nsweep.data.size = [1, 2]\n"
	r := namedReport(t, filepath.Join(root, "shyu-fig1"), figure)
	question := judged("Q1", claims.Never, claims.Fails, claims.Fails)
	question.Question = true
	if err := r.SetClaims([]claims.Result{judged("M10", claims.Never, claims.Fails, claims.Inconclusive), question,
		judged("M1", claims.Always, claims.Holds, claims.Holds), judged("M2", claims.Depends, claims.Fails, claims.Holds),
		judged("M3", claims.Always, claims.Inconclusive, claims.Holds)}); err != nil {
		t.Fatal(err)
	}
	closest := namedReport(t, filepath.Join(root, "fitted", "shyu-fig1"), figure)
	fitted := FittedRun{Fitted: claims.Fitted{Study: "toy", Claims: 4, Held: 3}, Reports: []*Report{closest}}
	if err := WriteIndex(root, []*Report{r}, []FittedRun{fitted}, io.Discard); err != nil {
		t.Fatal(err)
	}
	return root
}

var markup = regexp.MustCompile(`(?s)<style>.*</style>|<p[^>]* hidden>.*?</p>|<[^>]*>`)

// visible returns the text that a page shows.
func visible(page string) string {
	return html.UnescapeString(strings.Join(strings.Fields(markup.ReplaceAllString(page, " ")), " "))
}

func TestIndexSaysWhatTheStandingsShow(t *testing.T) {
	root := smallIndex(t)
	text := visible(read(t, root, IndexFile))
	for _, next := range []string{"simulated data",
		"Of the 4 claims that we took from the paper, 2 hold under every reading that decides them, 1 depends on the reading and 1 fails under every reading that decides it.",
		"most often decides is data.size", "3 of 4 hold on a fresh seed", "Default reading", "Closest reading, chosen to fit", "MMM Serial A search", "not a probability",
		"M1 always", "M2 depends", "It holds with --set data.size=2", "It fails with --set data.size=1", "M10 never", "Our own questions", "Q1 never"} {
		_, rest, found := strings.Cut(text, next)
		if !found {
			t.Fatalf("%q does not follow in:\n%s", next, text)
		}
		text = rest
	}
	mustContain(t, visible(read(t, root, "shyu-fig1", store.PageFile)), "M2 depends", "Decided mainly by data.size", "It holds with --set data.size=2", "toml --readings")
	mustContain(t, read(t, root, "shyu-fig1", store.PageFile), `href="../index.html"`, `download="shyu-fig1-readings.pdf"`)
	mustContain(t, read(t, root, "fitted", "shyu-fig1", store.PageFile), `href="../../index.html"`)
	if err := IndexWritable(root); err != nil {
		t.Errorf("our own index is taken for a user's: %v", err)
	}
}

func TestIndexAndReportAgreeOrSaySo(t *testing.T) {
	root := t.TempDir()
	dir := filepath.Join(root, "shyu-fig1")
	writeIndex(t, root, namedReport(t, dir, small))
	first := read(t, root, IndexFile)
	for _, c := range []struct {
		text  string
		stale bool
	}{{small, false}, {strings.Replace(small, "3", "2", 1), true}, {small, false}} {
		namedReport(t, dir, c.text)
		index, page := read(t, root, IndexFile), read(t, dir, store.PageFile)
		if strings.Contains(visible(index), "shyu-fig1 has been written again") != c.stale || strings.Contains(page, "shows an earlier run") != c.stale || (index != first) != c.stale {
			t.Errorf("after a run of %q, the index and the report should each warn: %v", c.text, c.stale)
		}
		mustContain(t, page, `href="../index.html"`)
	}
	if other := namedReport(t, filepath.Join(root, "mine"), small); strings.Contains(read(t, other.Dir, store.PageFile), "index.html") {
		t.Error("a report links to an index that does not list it")
	}
}

// Judging the claims under the readings changes the standings, and no number.
func TestTheIndexWarnsWhenOnlyVerdictsChange(t *testing.T) {
	root := t.TempDir()
	r := namedReport(t, filepath.Join(root, "shyu-fig1"), small)
	writeIndex(t, root, r)
	if err := r.SetClaims([]claims.Result{judged("M1", claims.Never, claims.Fails, claims.Fails)}); err != nil {
		t.Fatal(err)
	}
	mustContain(t, visible(read(t, root, IndexFile)), "shyu-fig1 has been written again")
}

func TestHeadlinesAreClaimsOfTheirPaper(t *testing.T) {
	var x index
	if _, err := toml.Decode(papersText, &x); err != nil || len(x.Papers) != 2 {
		t.Fatalf("%d papers: %v", len(x.Papers), err)
	}
	for _, p := range x.Papers {
		var all []byte
		for _, name := range configs.Papers() {
			if text, _ := configs.Text(name); strings.HasPrefix(name, p.Prefix) {
				all = append(all, text...)
			}
		}
		for _, id := range p.Headlines {
			mustContain(t, string(all), fmt.Sprintf("id = %q", id))
		}
	}
}
