package experiments

import (
	"encoding/csv"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/table"
)

func runEmbedded(t *testing.T, name string, workers int, sets ...string) *table.Table {
	t.Helper()
	c, err := Load(name, sets...)
	if err != nil {
		t.Fatal(err)
	}
	plan, err := NewPlan(t.Context(), c, Options{Workers: workers})
	if err != nil {
		t.Fatal(err)
	}
	results, err := plan.Run(t.Context())
	if err != nil || results.Shortfall() != "" {
		t.Fatal(err, results.Shortfall())
	}
	return results
}

// testdata/expected.csv has the mean and standard error of every point of the
// six figures, over 30 repeats of an independent NumPy implementation. Its
// random streams differ from ours, so we agree within 4 combined standard errors.
func TestFiguresMatchAnIndependentImplementation(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the six figures in full")
	}
	text, err := os.ReadFile("testdata/expected.csv")
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	figures, worst := map[string]*table.Table{}, 0.0
	for _, row := range rows[1:] {
		name, at, method, metric := row[0], row[1], row[2], row[3]
		if figures[name] == nil {
			figures[name] = runEmbedded(t, name, 0)
		}
		c := figures[name].Config
		at, scope, _ := strings.Cut(at, " scope=")
		cell := config.Cell{Method: c.Method(method)}
		cell.At[0], _ = strconv.Atoi(scope) // none is 0, which is "all"
		for c.PointName(cell.Point) != at {
			if cell.Point++; cell.Point == c.Points() {
				t.Fatalf("%s has no point %s", name, at)
			}
		}
		want, _ := strconv.ParseFloat(row[4], 64)
		wantSE, _ := strconv.ParseFloat(row[5], 64)
		got, sd := stat.MeanStdDev(figures[name].Get(cell, c.Study.Metric(metric)).Values, nil)
		off := math.Abs(got-want) / math.Hypot(wantSE, stat.StdErr(sd, float64(c.Repeats)))
		if worst = max(worst, off); !(off <= 4) {
			t.Errorf("%v: got %.5g, %.1f combined standard errors away", row, got, off)
		}
	}
	t.Logf("%d rows; the farthest is %.2f combined standard errors away", len(rows)-1, worst)
}

func TestWorkersDoNotChangeAByte(t *testing.T) {
	for name, sets := range map[string][]string{
		"shahabi-fig1a": {"repeats=2", "data.users_per_cluster=10"},
		"shahabi-fig3":  {"repeats=1", "data.images=20", "sweep.model.k=[5,50]"},
		"shyu-fig1":     {"repeats=1", "data.images=2400"},
	} {
		if trialsText(t, runEmbedded(t, name, 1, sets...)) != trialsText(t, runEmbedded(t, name, 8, sets...)) {
			t.Errorf("%s: 1 and 8 workers give different rows", name)
		}
	}
}

func TestAMethodsNumbersDoNotDependOnTheOthers(t *testing.T) {
	for name, sets := range map[string][]string{
		"shahabi-fig2b": {"repeats=1", "sweep.data.users_per_cluster=[5,10]"},
		"shahabi-fig3":  {"repeats=1", "data.images=20", "sweep.model.k=[5,50]"},
		"shyu-fig1":     {"repeats=1", "data.images=2400"},
	} {
		together := runEmbedded(t, name, 1, sets...)
		for _, method := range together.Config.MethodNames() {
			alone := append(slices.Clip(sets), "methods="+method)
			if method == "cir" { // it reads no model key, so none can be swept
				alone = append(alone, "model.k=5")
			}
			for line := range strings.Lines(trialsText(t, runEmbedded(t, name, 1, alone...))) {
				if !strings.Contains(trialsText(t, together), line) {
					t.Fatalf("%s: %s alone gives %s", name, method, line)
				}
			}
		}
	}
}
