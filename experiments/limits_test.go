//go:build unix

package experiments

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/machine"
	"github.com/cbirlab/cbirlab/internal/store"
)

func planIn(t *testing.T, dir, text string) (*Plan, error) {
	t.Helper()
	c, err := config.Parse("c.toml", dir, []byte(text), nil, Studies())
	if err != nil {
		t.Fatal(err)
	}
	return NewPlan(t.Context(), c, Options{Workers: MaxWorkers})
}

func wantRefusal(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestWhatCannotRunIsRefusedBeforeAnyTrial(t *testing.T) {
	dir := t.TempDir()
	if err := syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o666); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"study = 'incomplete'\ndata.ratings = 'pipe'":                                     "is a pipe",
		"study = 'incomplete'\ndata = {images = 2000000, classes = 1}\nmodel.k = 60":      "the limit is 50",
		"study = 'incomplete'\ndata = {users_per_cluster = 10000000}":                     "data.clusters ×",
		"study = 'mmm'\ndata = {test_pool = 'warm', train_queries = 0}":                   "no image is",
		"study = 'mmm'\ndata = {images = 1000000, train_queries = 100000, shown = 10000}": "data.shown",
	} {
		_, err := planIn(t, dir, text)
		wantRefusal(t, err, want)
	}
}

func TestResultsThatCannotBeHeldAreRefused(t *testing.T) {
	plan, err := planIn(t, ".", "study = 'mmm'\nrepeats = 1000000\ndata.databases = 2000\nmodel.capacity = 1")
	if err != nil {
		t.Fatal(err)
	}
	_, err = plan.sizePool([]job{{runs: plan.Config.Runs()}})
	wantRefusal(t, err, "fewer points, repeats or methods")
}

func TestWorkersDoNotMultiplyAnOutsideProgram(t *testing.T) {
	plan, err := planIn(t, ".", "study = 'toy'\nmethod.mine.command = ['sh']")
	if err != nil {
		t.Fatal(err)
	}
	if size, err := plan.sizePool(make([]job, MaxWorkers)); err != nil || float64(size.trials)*processBytes > float64(machine.Memory()) {
		t.Errorf("%d processes in %d bytes: %v", size.trials, machine.Memory(), err)
	}
}

func TestDataThatChangesWhileItIsReadIsRefused(t *testing.T) {
	r := toyRun{dir: t.TempDir()}
	r.write(t, "f", "1")
	plan, err := planIn(t, r.dir, "study = 'toy'\ndata.file = 'f'")
	if err != nil || os.Chtimes(filepath.Join(r.dir, "f"), time.Now(), time.Now()) != nil {
		t.Fatal(err)
	}
	_, err = plan.Open(filepath.Join(r.dir, "out"))
	wantRefusal(t, err, "changed while it was being read")
}

func TestResultsMayNotLieWithinTheirInput(t *testing.T) {
	for _, input := range []string{"data.file = '.'", "method.mine = {command = ['sh'], files = ['.']}"} {
		dir := t.TempDir()
		plan, err := planIn(t, dir, "study = 'toy'\n"+input)
		if err != nil {
			t.Fatal(err)
		}
		_, err = plan.Open(filepath.Join(dir, "results", "c"))
		wantRefusal(t, err, "which the run reads")
	}
}

func TestARunThatHasLostItsFolderSaysSo(t *testing.T) {
	other := toyRun{dir: t.TempDir(), text: "repeats = 1\nseed = 2"}
	other.run(t)
	// Its program puts the other run's config into the folder, as that run would.
	r := toyRun{dir: t.TempDir(), text: "repeats = 1\nmethod.mine.command = ['sh', 'mine.sh']"}
	r.write(t, "mine.sh", "cp '"+filepath.Join(other.dir, "out", store.ConfigFile)+"' out\n"+echoX)
	sweep, _ := r.open(t)
	wantRefusal(t, sweep.Run(t.Context(), store.Shard{}), "has taken over")
	if _, _, redone := r.run(t); redone != 0 {
		t.Errorf("%d runs were lost", redone)
	}
}
