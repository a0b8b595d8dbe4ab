package experiments

import (
	"bytes"
	"strings"
	"testing"

	"github.com/cbirlab/cbirlab/internal/store"
	"github.com/cbirlab/cbirlab/internal/table"
)

// The toy's validation truth is 10 and its real truth 0. Tuning on the real truth
// would choose the smallest values.
const tunedToy = "repeats = 2\nmethods = ['plain', 'guess']\n[method.guess]\ntune = { at = [1, 8, 20], plus = [0, 3] }\n"

func tunedText(t *testing.T, results *table.Table) string {
	var b bytes.Buffer
	if err := results.WriteTuned(&b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestTuningChoosesOnTheValidationSplitAndRefits(t *testing.T) {
	const want = "method,repeat,key,value,metric,validation\nguess,0,at,8,value,1\nguess,0,plus,3,value,1\nguess,1,at,8,value,1\nguess,1,plus,3,value,1\n"
	for _, workers := range []int{1, 16} {
		results, _, ran := toyRun{dir: t.TempDir(), workers: workers, text: tunedToy}.run(t)
		if got := tunedText(t, results); got != want || ran != 2*(2+6) || results.Runs(0, 1)[1].Scores[0].Value != 11 {
			t.Errorf("%d workers took %d runs, scored %v and chose\n%s", workers, ran, results.Runs(0, 1)[1].Scores, got)
		}
	}
}

func TestTuningResumesAndShards(t *testing.T) {
	r := toyRun{dir: t.TempDir(), text: tunedToy}
	for index := 1; index <= 2; index++ {
		r.shard = store.Shard{Index: index, Count: 2}
		if _, _, ran := r.run(t); ran != 8 {
			t.Errorf("shard %d took %d runs, want 8", index, ran)
		}
	}
	if got := tunedText(t, r.stored(t).Table); strings.Count(got, ",at,8,") != 2 {
		t.Errorf("the merged shards chose\n%s", got)
	}
	// A wider grid runs its new candidates and the refit, and nothing else.
	r.shard, r.text = store.Shard{}, strings.Replace(tunedToy, "20]", "20, 10]", 1)
	if results, _, ran := r.run(t); ran != 2*(2+1) || results.Runs(0, 1)[0].Scores[0].Value != 10 {
		t.Errorf("a wider grid took %d runs and scored %v", ran, results.Runs(0, 1)[0].Scores)
	}
}

func TestASampleOfTheGridIsSeeded(t *testing.T) {
	const text = "repeats = 1\nmethods = ['guess']\n[method.guess]\ntune_sample = 7\ntune = { at = { from = 14, to = 100, step = 0.01 }, plus = { from = 0, to = 100, step = 0.01 } }"
	chosen := map[string]bool{}
	for _, seed := range []string{"1", "1", "2"} {
		results, _, ran := toyRun{dir: t.TempDir(), text: "seed = " + seed + "\n" + text}.run(t)
		chosen[tunedText(t, results)] = true
		if ran != 8 {
			t.Errorf("%d runs, want 7 candidates and the refit", ran)
		}
	}
	if len(chosen) != 2 {
		t.Errorf("two seeds made %d choices", len(chosen))
	}
}

func TestAFailedCandidateFailsItsMethod(t *testing.T) {
	results, messages, _ := toyRun{dir: t.TempDir(), workers: 4, text: strings.Replace(tunedToy, "20]", "13]", 1)}.run(t)
	if results.Count(table.Failed) != 2 || results.Count(table.Done) != 2 || !strings.Contains(messages, "tuning at at=13 plus=0: unlucky") {
		t.Errorf("%s\n%s", results.Shortfall(), messages)
	}
}

func TestAMethodRunsOnceForKeysThatDoNotAffectIt(t *testing.T) {
	r := toyRun{dir: t.TempDir(), text: "repeats = 1\nmethods = ['plain', 'guess']\n[sweep]\nmethod.guess.at = [2, 3, 4]\nmodel.gain = [0, 1]"}
	results, _, ran := r.run(t)
	if ran != 2+3 || strings.Count(trialsText(t, results), "\n") != 1+12 || !strings.Contains(trialsText(t, results), "4,1,guess,0,value,4\n") {
		t.Errorf("%d runs, want 5, gave\n%s", ran, trialsText(t, results))
	}
	if stored := r.stored(t).Table; trialsText(t, stored) != trialsText(t, results) {
		t.Errorf("the folder holds\n%s", trialsText(t, stored))
	}
	r.text = "repeats = 1\nmethods = ['plain', 'guess']\nmodel.gain = 0\nmethod.guess.at = 3"
	if results, _, ran := r.run(t); ran != 0 || results.Runs(0, 1)[0].Scores[0].Value != 3 {
		t.Errorf("one of the swept values took %d runs, and scored %v", ran, results.Runs(0, 1)[0].Scores)
	}
}

func TestEachDataSetHasItsOwnKeysAndStoredTrials(t *testing.T) {
	const text = "repeats = 1\nmethods = ['plain']\nmodel.gain = 0\ndata.shift = 1\n[dataset.b]\nshift = 5\nfile = 'f'\n[dataset.a]\n"
	r := toyRun{dir: t.TempDir(), text: text}
	r.write(t, "f", "1")
	results, _, _ := r.run(t)
	if got, want := trialsText(t, results), "dataset,method,repeat,metric,value\nb,plain,0,value,5\na,plain,0,value,1\n"; got != want {
		t.Errorf("got\n%s", got)
	}
	r.write(t, "f", "2")
	if _, messages, ran := r.run(t); ran != 1 || !strings.Contains(messages, "dataset b changed") {
		t.Errorf("a change to one data set's file took %d runs: %s", ran, messages)
	}
}
