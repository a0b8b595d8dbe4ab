package experiments

import (
	"bytes"
	"errors"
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

type toyMethod func(t *trial, x float64) (float64, error)

var (
	toyDraws, toyRuns atomic.Int64
	toyBusy, toyPeak  atomic.Int64
	toyBroken         atomic.Bool
)

var toy = &definition[toySettings, toyMethod]{
	name: "toy", defaultMethods: []string{"plain", "double"},
	metrics: []study.Metric{{Name: "value", Better: study.Lower}},
	methods: []method[toyMethod]{
		{name: "plain", run: func(_ *trial, x float64) (float64, error) { return x, nil }},
		{name: "double", run: func(_ *trial, x float64) (float64, error) { return 2 * x, nil }},
		{name: "truth", reference: true, run: func(*trial, float64) (float64, error) { return 0, nil }},
		{name: "fragile", run: func(t *trial, x float64) (float64, error) {
			if toyBroken.Load() && t.repeat == 1 {
				panic("out of cheese")
			}
			return x, nil
		}},
		{name: "slow", run: func(_ *trial, x float64) (float64, error) {
			toyPeak.Store(max(toyPeak.Load(), toyBusy.Add(1)))
			defer toyBusy.Add(-1)
			time.Sleep(5 * time.Millisecond)
			return x, nil
		}},
	},
	defaults: func() toySettings { return toySettings{size: 1, gain: 1} },
	keys: func(s *toySettings) []study.Key {
		return []study.Key{
			study.Float(&s.size, "data.size", 1, 1e18, ""),
			study.Path(&s.file, "data.file", ""),
			study.Float(&s.shift, "data.shift", 0, 1e6, "").Late(),
			study.Float(&s.gain, "model.gain", 0, 100, ""),
		}
	},
	prepare: func(s *toySettings, _ *inputs) (needs, error) {
		if s.gain == 13 {
			return needs{}, errors.New("model.gain is unlucky")
		}
		return needs{bytes: s.size, work: s.size, truth: s.file == ""}, nil
	},
	trial: func(t *trial, top, own *toySettings, m method[toyMethod]) ([]score, error) {
		toyRuns.Add(1)
		x, _ := stage(t, "draw", 0, func() (float64, error) {
			toyDraws.Add(1)
			return t.stream("draw").Float64(), nil
		})
		value, err := timed(t, func() (float64, error) { return m.run(t, own.gain*x+top.shift) })
		return []score{{metric: "value", value: value}}, err
	},
	outside: func(t *trial, x float64) (float64, error) {
		var answer struct{ Values []float64 }
		if err := t.ask(struct{ X float64 }{x}, &answer); err != nil || len(answer.Values) == 1 {
			return append(answer.Values, 0)[0], err
		}
		return 0, errors.New("expected one value")
	},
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
