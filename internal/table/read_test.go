package table_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/table"
	"github.com/cbirlab/cbirlab/internal/table/tabletest"
)

func readTrials(t *testing.T, text string, c *config.Config) (*table.Table, error) {
	path := filepath.Join(t.TempDir(), "trials.csv")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return table.ReadTrials(path, c)
}

func trialsText(t *testing.T, tb *table.Table) string {
	var text strings.Builder
	if err := tb.WriteTrials(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestTrialsReadBack(t *testing.T) {
	tb := tabletest.New(t, `repeats = 3
methods = ["b", "a"]
[sweep]
data.x = [-1.234, 1e-7, 0.3, 1234567.5]
data.file = ["=1+1", "a, b;c.csv", "007", "7"]`, func(r tabletest.Trial) float64 { return math.Sqrt(r.X) / float64(r.Repeat+1) })
	tabletest.Add(tb, table.Score{At: [2]int32{20}, Metric: 1}, func(tabletest.Trial) float64 { return 1.234 })
	tb.Runs(5, 1)[1] = table.Run{}
	want := trialsText(t, tb)

	lines := strings.Split(strings.TrimSpace(want), "\n")
	slices.Reverse(lines[1:])
	for _, text := range []string{want, "\ufeff" + strings.Join(lines, "\r\n")} {
		back, err := readTrials(t, text, tb.Config)
		if err != nil {
			t.Fatal(err)
		}
		if got := trialsText(t, back); got != want || back.Count(table.Missing) != 1 {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	}
}

func TestBadTrials(t *testing.T) {
	c, err := tabletest.Parse("repeats = 2\nsweep.data.x = [1, 2]")
	if err != nil {
		t.Fatal(err)
	}
	const start = "data.x,method,repeat,scope,metric,value\n1,a,0,all,error,5\n"
	for text, want := range map[string]string{
		"method,repeat,scope,metric,value\na,0,all,error,5\n": `line 1: the header lacks "data.x"`,

		start + "3,a,0,all,error,5":   `line 3, column 1 ("data.x"): the config has no such data.x`,
		start + "1,z,0,all,error,5":   "no such method",
		start + "1,a,2,all,error,5":   "from 0 to 1",
		start + "1,a,1,0.5,error,5":   "column 4",
		start + "1,a,1,all,eror,5":    "not a metric",
		start + "1,a,1,all,error,x":   "not a number",
		start + "1,a,1,all,error,Inf": "not a number",
		start + "1,a,1,all":           "the row ends",
		start + "1,a,0,all,error,6":   "an earlier row",
	} {
		if _, err := readTrials(t, text, c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
