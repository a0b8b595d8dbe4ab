package ratings_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cbirlab/cbirlab/experiments"
)

// Each config has every kind of method of its study, and a tuned one.
var leakConfigs = map[string]string{
	"incomplete": `methods = ["inp", "edc", "eici", "bias", "em", "loo", "factors", "popular", "tuned"]
[method.tuned]
base = "kpod"
tune = { k = [1, 2, 3, 5, 8] }`,
	"softquery": `methods = ["cir", "sq", "wmean", "mix", "tuned"]
[method.tuned]
base = "softmax"
tune = { k = [2, 4, 8], temperature = [0.01, 1] }`,
}

// The held-out ratings are drawn again, beyond the scale of the others too. No
// prediction, ranking or tuned value may change, though the scores must.
func TestHeldOutRatingsReachNoMethod(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 4))
	for _, study := range []string{"incomplete", "softquery"} {
		for _, split := range []string{`split = "random"`, `split = "kfold"`, `split = "user"`, `split = "temporal"`, `split = "cold"`,
			`test = "test.csv"`, "missing = 0.3\nhiding = \"value\""} {
			dir := t.TempDir()
			write(t, dir, "c.toml", fmt.Sprintf("study = %q\nrepeats = 4\nseed = %d\n%s\n[data]\nratings = \"train.csv\"\n%s\n[score]\nmetrics = [\"rating_rmse\", \"ndcg\"]\n",
				study, rng.IntN(1000), leakConfigs[study], split))
			file := drawFile(rng, strings.HasPrefix(split, "test"))
			file.save(t, dir)
			before, scoresBefore, held := answers(t, dir)
			for _, pair := range held {
				file.ratings[pair] = float64(5+rng.IntN(51)) / 10
			}
			file.save(t, dir)
			after, scoresAfter, _ := answers(t, dir)
			if diff := cmp.Diff(before, after); diff != "" {
				t.Errorf("%s, %s: the answers changed:\n%s", study, split, diff)
			}
			if scoresBefore == scoresAfter || !strings.Contains(before["messages"], "tuning chose") {
				t.Errorf("%s, %s: the test did not change the scores, or tuned nothing", study, split)
			}
		}
	}
}

// ratingsFile holds ratings by "user,item". Its order is that of time.
type ratingsFile struct {
	pairs   []string
	ratings map[string]float64
	tested  int // the last so many go to test.csv
}

func drawFile(rng *rand.Rand, given bool) ratingsFile {
	f := ratingsFile{ratings: map[string]float64{}}
	for _, cell := range rng.Perm(25 * 20)[:250] {
		pair := fmt.Sprintf("u%d,i%d", cell/20, cell%20)
		f.pairs, f.ratings[pair] = append(f.pairs, pair), float64(15+rng.IntN(31))/10
	}
	if given {
		f.tested = 50
	}
	return f
}

func (f ratingsFile) save(t *testing.T, dir string) {
	var rows []string
	for time, pair := range f.pairs {
		rows = append(rows, fmt.Sprintf("%s,%g,%d\n", pair, f.ratings[pair], time))
	}
	const header = "user,item,rating,time\n"
	cut := len(rows) - f.tested
	write(t, dir, "train.csv", header+strings.Join(rows[:cut], ""))
	write(t, dir, "test.csv", header+strings.Join(rows[cut:], ""))
}

func write(t *testing.T, dir, name, text string) {
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

var predictionRow = regexp.MustCompile(`(?m)^(u\d+,i\d+),[^,]+,`)

// answers replays one trial of every method. It returns what they saved, without
// the true ratings, their scores, and the pairs that were held out.
func answers(t *testing.T, dir string) (saved map[string]string, scores string, held []string) {
	c, err := experiments.Load(filepath.Join(dir, "c.toml"))
	if err != nil {
		t.Fatal(err)
	}
	var messages strings.Builder
	plan, err := experiments.NewPlan(t.Context(), c, experiments.Options{Workers: 1, Messages: &messages})
	if err != nil {
		t.Fatal(err)
	}
	messages.Reset()
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	saved = map[string]string{}
	for method, m := range c.Methods {
		run, err := plan.Replay(t.Context(), 0, method, 1, dir)
		if err != nil || run.Error != "" {
			t.Fatalf("%s: %v %s", m.Name, err, run.Error)
		}
		saved[m.Name] = predictionRow.ReplaceAllString(read("predictions.csv"), "$1,") + read("run.txt")
		scores += fmt.Sprint(run.Scores)
	}
	for _, row := range predictionRow.FindAllStringSubmatch(read("predictions.csv"), -1) {
		held = append(held, row[1])
	}
	saved["messages"] = messages.String()
	return saved, scores, held
}
