package experiments

import (
	"bytes"
	"errors"
	"math"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/store"
	"github.com/cbirlab/cbirlab/internal/table"
)

// The toy study lets the runner be tested by itself. A trial draws one number;
// a method adds the keys to it.
type toySettings struct {
	size, shift, gain float64
	file              string
}

var (
	toyDraws, toyRuns atomic.Int64
	toyBusy, toyPeak  atomic.Int64
	toyBroken         atomic.Bool
)

// toyProblem is the number drawn, with the keys that methods add to it.
type toyProblem struct{ x, shift, gain float64 }

func toyMethod(info study.MethodInfo, f func(t *study.Trial, x float64) float64) study.Method[toyProblem, float64] {
	return study.Method[toyProblem, float64]{MethodInfo: info, Fit: study.Plain(func(t *study.Trial, p toyProblem) (float64, error) {
		return f(t, p.gain*p.x+p.shift), nil
	})}
}

var toyDraw = study.NewStage(func(t *study.Trial, _ struct{}) (float64, error) {
	toyDraws.Add(1)
	return t.Stream("draw").Float64(), nil
})

// The truth is 0, and 10 on a validation split. The metric is the distance from it.
var toy = &study.Study[toySettings, float64, toyProblem, float64, float64]{
	Name: "toy", DefaultMethods: []string{"plain", "double"},
	Metrics: []study.Metric[float64, float64]{{MetricInfo: study.MetricInfo{Name: "value", Better: study.Lower},
		Score: func(_ *study.Trial, answer, truth float64) ([]study.Score, error) {
			return study.One(math.Abs(answer - truth))
		}}},
	Methods: []study.Method[toyProblem, float64]{
		toyMethod(study.MethodInfo{Name: "plain"}, func(_ *study.Trial, x float64) float64 { return x }),
		toyMethod(study.MethodInfo{Name: "double"}, func(_ *study.Trial, x float64) float64 { return 2 * x }),
		toyMethod(study.MethodInfo{Name: "truth", Reference: true}, func(*study.Trial, float64) float64 { return 0 }),
		toyMethod(study.MethodInfo{Name: "fragile"}, func(t *study.Trial, x float64) float64 {
			if toyBroken.Load() && t.Repeat == 1 {
				panic("out of cheese")
			}
			return x
		}),
		toyMethod(study.MethodInfo{Name: "slow"}, func(_ *study.Trial, x float64) float64 {
			toyPeak.Store(max(toyPeak.Load(), toyBusy.Add(1)))
			defer toyBusy.Add(-1)
			time.Sleep(5 * time.Millisecond)
			return x
		}),
		{MethodInfo: study.MethodInfo{Name: "guess", Reads: []string{}}, Fit: study.WithKeys([2]float64{1, 0},
			func(k *[2]float64) []study.Key {
				return []study.Key{study.Float(&k[0], "at", 0, 100, ""), study.Float(&k[1], "plus", 0, 100, "")}
			},
			func(_ *study.Trial, _ toyProblem, k [2]float64) (float64, error) {
				if k[0] == 13 {
					return 0, errors.New("unlucky")
				}
				return k[0] + k[1], nil
			})},
	},
	Defaults: toySettings{size: 1, gain: 1},
	Keys: func(s *toySettings) []study.Key {
		return []study.Key{
			study.Float(&s.size, "data.size", 1, 1e18, ""),
			study.Path(&s.file, "data.file", ""),
			study.Float(&s.shift, "data.shift", 0, 1e6, "").Late(),
			study.Float(&s.gain, "model.gain", 0, 100, ""),
		}
	},
	Prepare: func(s *toySettings, _ *study.Inputs) (study.Needs, error) {
		if s.gain == 13 {
			return study.Needs{}, errors.New("model.gain is unlucky")
		}
		return study.Needs{Bytes: s.size, Work: s.size, Real: s.file != "", RequestNumbers: 1}, nil
	},
	Data: func(t *study.Trial, _ *toySettings) (float64, error) {
		toyRuns.Add(1)
		return toyDraw.Get(t, struct{}{})
	},
	Split: func(_ *study.Trial, s *toySettings, x float64) (toyProblem, float64, error) {
		return toyProblem{x, s.shift, s.gain}, 0, nil
	},
	Resplit: func(_ *study.Trial, _ *toySettings, p toyProblem) (toyProblem, float64, error) { return p, 10, nil },
	Pose:    func(own *toySettings, p toyProblem) toyProblem { return toyProblem{p.x, p.shift, own.gain} },
	Outside: study.Outside[toySettings, float64, toyProblem, float64, float64]{
		Method: func(t *study.Trial, program study.Program, p toyProblem) (float64, error) {
			var answer struct{ Values []float64 }
			if err := t.Ask(program, struct{ X float64 }{p.gain*p.x + p.shift}, &answer); err != nil || len(answer.Values) == 1 {
				return append(answer.Values, 0)[0], err
			}
			return 0, errors.New("expected one value")
		}},
}

func init() { studies = append(studies, toy) }

// toyRun is one run of the toy study.
type toyRun struct {
	dir     string // holds the config's files, and the result folder "out"
	text    string
	workers int
	shard   store.Shard
}

func (r toyRun) open(t testing.TB) (*Sweep, *bytes.Buffer) {
	t.Helper()
	c, err := config.Parse("toy.toml", r.dir, []byte("study = 'toy'\n"+r.text), nil, Studies())
	if err != nil {
		t.Fatal(err)
	}
	c.Name = "toy"
	messages := new(bytes.Buffer)
	plan, err := NewPlan(t.Context(), c, Options{Workers: r.workers, Messages: messages})
	if err != nil {
		t.Fatal(err)
	}
	sweep, err := plan.Open(filepath.Join(r.dir, "out"))
	if err != nil {
		t.Fatal(err)
	}
	return sweep, messages
}

// run returns the table, the messages, and the number of method runs that it took.
func (r toyRun) run(t testing.TB) (*table.Table, string, int) {
	t.Helper()
	sweep, messages := r.open(t)
	before := toyRuns.Load()
	if err := sweep.Run(t.Context(), r.shard); err != nil {
		t.Fatal(err)
	}
	return sweep.Stored.Table, messages.String(), int(toyRuns.Load() - before)
}

// stored reads the result folder as the report command does.
func (r toyRun) stored(t testing.TB) *store.Stored {
	t.Helper()
	folder, err := store.Open(filepath.Join(r.dir, "out"), nil, Studies())
	if err != nil {
		t.Fatal(err)
	}
	stored, err := folder.Read()
	if err != nil {
		t.Fatal(err)
	}
	return stored
}

func (r toyRun) write(t testing.TB, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(r.dir, name), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func trialsText(t testing.TB, results *table.Table) string {
	t.Helper()
	var b bytes.Buffer
	if err := results.WriteTrials(&b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}
