package experiments

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/machine"
	"github.com/cbirlab/cbirlab/internal/store"
	"github.com/cbirlab/cbirlab/internal/table"
	"github.com/cbirlab/cbirlab/sim"
)

const toyGrid = "repeats = 5\n[sweep]\nmodel.gain = [1, 2]\ndata.size = [1, 4]\ndata.shift = [0, 10, 20]\n"

func TestEveryRunGetsItsOwnKeysAndItsRepeatsDraw(t *testing.T) {
	results, _, _ := toyRun{dir: t.TempDir(), workers: 8, text: toyGrid + "[method.triple]\nbase = 'plain'\ngain = 3"}.run(t)
	const point = 8 // gain 2, size 1, shift 20
	for repeat := range 5 {
		x := sim.Stream(1, repeat, "draw").Float64()
		for method, want := range []float64{2*x + 20, 2 * (2*x + 20), 3*x + 20} {
			if got := results.Runs(point, method)[repeat].Scores[0].Value; got-want > 1e-12 || want-got > 1e-12 {
				t.Errorf("method %d, repeat %d: got %v, want %v", method, repeat, got, want)
			}
		}
	}
}

func TestSharedStagesAreComputedOnce(t *testing.T) {
	for _, workers := range []int{1, 64} {
		before := toyDraws.Load()
		toyRun{dir: t.TempDir(), workers: workers, text: toyGrid}.run(t)
		if got := toyDraws.Load() - before; got != 10 {
			t.Errorf("%d workers drew %d times, want once for each of 2 sizes and 5 repeats", workers, got)
		}
	}
}

func TestShardsRunEachTrialOnce(t *testing.T) {
	const text = "repeats = 5\n[sweep]\ndata.shift = [0, 1]"
	whole, _, _ := toyRun{dir: t.TempDir(), text: text}.run(t)
	for _, count := range []int{1, 3, 20} {
		r := toyRun{dir: t.TempDir(), text: text}
		planned := 0
		for index := 1; index <= count; index++ {
			sweep, _ := r.open(t)
			planned += sweep.Left(store.Shard{Index: index, Count: count})
		}
		for index := count; index >= 1; index-- {
			if r.shard = (store.Shard{Index: index, Count: count}); index == 1 && count > 1 {
				if got := r.stored(t).MissingShards(); !slices.Equal(got, []store.Shard{r.shard}) {
					t.Errorf("missing shards %v, want %v", got, r.shard)
				}
			}
			r.run(t)
		}
		if got := trialsText(t, r.stored(t).Table); planned != 20 || got != trialsText(t, whole) {
			t.Errorf("%d shards hold %d runs, want 20, and give\n%s", count, planned, got)
		}
	}
}

func TestShardsCostAboutTheSame(t *testing.T) {
	sweep, _ := toyRun{dir: t.TempDir(), text: "repeats = 30\n[sweep]\ndata.size = [1, 2, 5, 100]"}.open(t)
	work := make([]float64, 7)
	for _, j := range sweep.plan.jobs(sweep.Stored.Table, len(work)) {
		work[j.shard-1] += sweep.plan.needs[j.point].Work
	}
	if mean := 30 * 108.0 / 7; slices.Max(work) > mean+100 || slices.Min(work) < mean-100 {
		t.Errorf("work %v, want each within one trial of %.0f", work, mean)
	}
}

func TestFailedTrialsAreReportedKeptApartAndRetried(t *testing.T) {
	r := toyRun{dir: t.TempDir(), text: "repeats = 3\nmethods = ['plain', 'fragile']"}
	toyBroken.Store(true)
	_, messages, _ := r.run(t)
	toyBroken.Store(false)
	for _, want := range []string{"panic: out of cheese", "cbirlab replay toy.toml --method fragile --point 0 --repeat 1"} {
		if !strings.Contains(messages, want) {
			t.Errorf("no %q in %q", want, messages)
		}
	}
	stored := r.stored(t).Table
	if stored.Count(table.Done) != 5 || stored.Runs(0, 1)[1].State != table.Failed || !strings.Contains(stored.Shortfall(), "1 failed") {
		t.Errorf("%d done; %s", stored.Count(table.Done), stored.Shortfall())
	}
	if _, _, ran := r.run(t); ran != 1 || r.stored(t).Table.Shortfall() != "" {
		t.Errorf("the next run ran %d, want 1; %s", ran, r.stored(t).Table.Shortfall())
	}
}

func TestInterruptKeepsFinishedTrials(t *testing.T) {
	r := toyRun{dir: t.TempDir(), workers: 2, text: "repeats = 100000\nmethods = ['slow']"}
	sweep, _ := r.open(t)
	ctx, cancel := context.WithCancel(t.Context())
	go func(from int64) {
		for toyRuns.Load() < from+10 {
			time.Sleep(time.Millisecond)
		}
		cancel()
	}(toyRuns.Load())
	if err := sweep.Run(ctx, store.Shard{}); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want an interrupt", err)
	}
	if got, want := r.stored(t).Table.Count(table.Done), sweep.Stored.Table.Count(table.Done); got != want || got < 8 {
		t.Errorf("%d runs are stored, and %d had finished", got, want)
	}
}

func TestWorkersDoNotMultiplyALargeTrial(t *testing.T) {
	sized := func(share float64) toyRun {
		return toyRun{dir: t.TempDir(), workers: 16, text: fmt.Sprintf("repeats = 8\nmethods = ['slow']\ndata.size = %g", share*float64(machine.Memory()))}
	}
	toyPeak.Store(0)
	if sized(0.4).run(t); toyPeak.Load() != 1 {
		t.Errorf("%d trials of 40%% of the memory ran at once", toyPeak.Load())
	}
	sweep, _ := sized(1.1).open(t)
	if err := sweep.Fits(store.Shard{}); err == nil || !strings.Contains(err.Error(), "GB of memory") {
		t.Errorf("a trial larger than the memory: got %v", err)
	}
}

func TestBadPointsAndVariantsStopThePlan(t *testing.T) {
	for text, want := range map[string]string{
		"[sweep]\nmodel.gain = [1, 13]":            "toy.toml: at model.gain=13: model.gain is unlucky",
		"[method.odd]\nbase = 'plain'\ngain = 13":  "toy.toml: method.odd: model.gain is unlucky",
		"[method.mine]\ncommand = ['no such app']": "toy.toml: method.mine:",
		"methods = ['truth']\ndata.file = 'f'":     "truth cannot run",
	} {
		c, err := config.Parse("toy.toml", ".", []byte("study = 'toy'\n"+text), nil, Studies())
		if err == nil {
			_, err = NewPlan(t.Context(), c, Options{})
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestReferenceMethodsAreLeftOutOnRealData(t *testing.T) {
	r := toyRun{dir: t.TempDir(), text: "repeats = 1\nmethods = ['truth', 'plain']\ndata.file = 'f'"}
	r.write(t, "f", "1")
	if results, messages, _ := r.run(t); !slices.Equal(results.Config.MethodNames(), []string{"plain"}) || !strings.Contains(messages, "truth cannot run") {
		t.Errorf("methods %v, messages %q", results.Config.MethodNames(), messages)
	}
}
