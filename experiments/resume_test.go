package experiments

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/cbirlab/cbirlab/internal/store"
	"github.com/cbirlab/cbirlab/internal/table"
)

func TestOnlyWhatAChangeAffectsIsRedone(t *testing.T) {
	const base = "repeats = 2\nmethods = ['plain', 'two']\ndata.file = 'f'\n[sweep]\ndata.shift = [0.1, 0.3]\n[method.two]\nbase = 'plain'\ngain = 2\n"
	for _, change := range []struct {
		old, new, file string
		redone         int
		why            string
	}{
		{"'plain', 'two'", "'two', 'plain'", "1", 0, ""},
		{"gain = 2", "gain = 2\nlabel = 'Two'", "1", 0, ""},
		{"'f'", "'copy'", "1", 0, ""},
		{"repeats = 2", "repeats = 3", "1", 4, ""},
		{"'two']", "'two', 'double']", "1", 4, ""},
		{"[0.1, 0.3]", "{ from = 0.1, to = 0.3, step = 0.1 }", "1", 4, ""},
		{"[sweep]\ndata.shift = [0.1, 0.3]", "data.shift = 0.3", "1", 0, ""},
		{"gain = 2", "gain = 3", "1", 4, "method two changed from plain model.gain=2 to plain model.gain=3"},
		{"repeats = 2", "repeats = 2\nseed = 2", "1", 8, "seed changed from 1 to 2"},
		{"repeats = 2", "repeats = 2\ndata.size = 2", "1", 8, "data.size changed from 1 to 2"},
		{"", "", "2", 8, "the content of data.file changed"},
	} {
		r := toyRun{dir: t.TempDir(), text: base}
		r.write(t, "f", "1")
		r.write(t, "copy", "1")
		r.run(t)
		r.write(t, "f", change.file)
		r.text = strings.Replace(base, change.old, change.new, 1)
		if _, messages, redone := r.run(t); redone != change.redone || !strings.Contains(messages, change.why) {
			t.Errorf("%q: redid %d and said %q, want %d and %q", change.new, redone, messages, change.redone, change.why)
		}
		r.write(t, "f", "1")
		r.text = base
		if _, _, redone := r.run(t); redone != 0 {
			t.Errorf("%q: going back redid %d runs", change.new, redone)
		}
	}
}

func TestDamagedRecordsAreRedoneAndNeverRead(t *testing.T) {
	r := toyRun{dir: t.TempDir(), text: "repeats = 4"}
	whole, _, _ := r.run(t)
	parts := filepath.Join(r.dir, "out", store.PartsDir)
	paths, _ := filepath.Glob(filepath.Join(parts, "*"))
	sound, err := os.ReadFile(paths[0])
	if err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(rt *rapid.T) {
		damaged := []byte(string(sound[:rapid.IntRange(1, len(sound)).Draw(rt, "kept")]))
		damaged[rapid.IntRange(0, len(damaged)-1).Draw(rt, "at")] = rapid.SampledFrom([]byte("0179 \n\x00e")).Draw(rt, "byte")
		if os.RemoveAll(parts) != nil || os.Mkdir(parts, 0o777) != nil || os.WriteFile(paths[0], damaged, 0o666) != nil {
			rt.Fatal("cannot lay out the damaged part")
		}
		// One wrong byte spoils at most two lines, and the first line is no record.
		spared := strings.Count(string(sound[:len(damaged)]), "\n") - 3
		if results, _, redone := r.run(t); trialsText(t, results) != trialsText(t, whole) || redone > 8-min(spared, 6) {
			rt.Fatalf("redid %d runs and got\n%s", redone, trialsText(t, results))
		}
	})
}

func TestForeignAndRepeatedRecordsDoNotCount(t *testing.T) {
	mine := toyRun{dir: t.TempDir(), text: "repeats = 4", shard: store.Shard{Index: 1, Count: 2}}
	twin, other := mine, toyRun{dir: t.TempDir(), text: "repeats = 4\nseed = 2", shard: store.Shard{Index: 2, Count: 2}}
	twin.dir = t.TempDir()
	want, _, _ := mine.run(t)
	for _, r := range []toyRun{twin, other} {
		r.run(t)
		if err := os.CopyFS(filepath.Join(mine.dir, "out", store.PartsDir), os.DirFS(filepath.Join(r.dir, "out", store.PartsDir))); err != nil {
			t.Fatal(err)
		}
	}
	got := mine.stored(t)
	if trialsText(t, got.Table) != trialsText(t, want) || got.Foreign != 4 || len(got.MissingShards()) != 1 {
		t.Errorf("%d foreign, missing %v, rows\n%s", got.Foreign, got.MissingShards(), trialsText(t, got.Table))
	}
}

func TestRunsThatStartTogetherDoNoHarm(t *testing.T) {
	r := toyRun{dir: t.TempDir(), text: toyGrid}
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() { r.run(t) })
	}
	group.Wait()
	alone, _, _ := toyRun{dir: t.TempDir(), text: toyGrid}.run(t)
	if got := r.stored(t); got.Damaged != 0 || trialsText(t, got.Table) != trialsText(t, alone) {
		t.Errorf("%d damaged lines, %d runs done", got.Damaged, got.Table.Count(table.Done))
	}
}

func TestAnEarlierRunCanBeBroughtBack(t *testing.T) {
	r := toyRun{dir: t.TempDir(), text: "repeats = 2"}
	first, _, _ := r.run(t)
	r.text += "\nseed = 2"
	r.run(t)
	kept, _ := filepath.Glob(filepath.Join(r.dir, "out", "earlier", "*", "*"))
	for _, path := range kept {
		if err := os.Rename(path, filepath.Join(r.dir, "out", filepath.Base(path))); err != nil {
			t.Fatal(err)
		}
	}
	if got := trialsText(t, r.stored(t).Table); got != trialsText(t, first) {
		t.Errorf("got\n%s", got)
	}
}
