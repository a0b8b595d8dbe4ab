package cli

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// These tests need the throw-away cluster that "make test-slurm" starts: two
// nodes, and at most four tasks in an array.

// gated is a method that holds its task for as long as the file "hold" exists,
// from its third trial on.
const gated = `while read -r line; do
	n=$((n + 1))
	while [ $n -gt 2 ] && [ -e hold ]; do touch "held-$SLURM_ARRAY_TASK_ID"; sleep 0.1; done
	echo "{\"id\":$n,\"labels\":[0,0,0,1,1,1]}"
done`

type slurmSweep struct {
	dir, out string
	args     []string
	want     []byte // the rows of a local run
}

func newSlurmSweep(t *testing.T, name string) slurmSweep {
	if os.Getenv("CBIRLAB_TEST_SLURM") == "" {
		t.Skip("run make test-slurm")
	}
	s := slurmSweep{dir: t.TempDir()}
	path := s.write(t, name+".toml", `study = "incomplete"
repeats = 8
methods = ["edc", "gated"]
data = { clusters = 2, users_per_cluster = 3 }
sweep = { "data.missing" = [0.2, 0.5] }
method.gated.command = ["sh", "gated.sh"]
slurm = { partition = "local", time = "5", memory = "500M", options = ["--comment=two words"] }`)
	s.write(t, "gated.sh", gated)
	cbirlab(t, "run", path, "--out", filepath.Join(s.dir, "local"))
	s.want, s.out = trialsOf(t, filepath.Join(s.dir, "local")), filepath.Join(s.dir, name)
	s.args = []string{"run", path, "--out", s.out, "--slurm"}
	return s
}

func (s slurmSweep) write(t *testing.T, name, text string) string {
	path := filepath.Join(s.dir, name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// startHeld submits the sweep and returns once its four tasks are held midway.
func (s slurmSweep) startHeld(t *testing.T) (*exec.Cmd, *bytes.Buffer) {
	s.write(t, "hold", "")
	cmd, out := exec.Command("cbirlab", s.args...), new(bytes.Buffer)
	cmd.Stdout, cmd.Stderr = out, out
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	eventually(t, "four tasks are held", func() bool {
		held, _ := filepath.Glob(filepath.Join(s.dir, "held-*"))
		return len(held) == 4
	})
	return cmd, out
}

func (s slurmSweep) release(t *testing.T) {
	if err := os.Remove(filepath.Join(s.dir, "hold")); err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

func queued(t *testing.T, format string) []string {
	out, err := exec.Command("squeue", "--noheader", "--array", "--sort=i", "--format="+format).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(string(out))
}

func wantAll(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

func TestOnSlurmACancelledTaskIsMadeUp(t *testing.T) {
	s := newSlurmSweep(t, `it's 5%j "odd" $HOME`)
	cmd, out := s.startHeld(t)
	wantAll(t, strings.Join(queued(t, "%N"), " "), "n1", "n2")
	wantAll(t, cbirlab(t, append(s.args, "--dry-run")...), "sbatch", "--array=0-3", "--partition=local")
	if err := exec.Command("scancel", queued(t, "%i")[1]).Run(); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the task has gone", func() bool { return len(queued(t, "%i")) == 3 })
	s.release(t)
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != exitFailed {
		t.Errorf("exit code %d, want %d", cmd.ProcessState.ExitCode(), exitFailed)
	}
	wantAll(t, out.String(), "submitted 4 of 4 shards", "shard 2/4", "3 of 32 method runs are missing", "left 1 shard unfinished")

	wantAll(t, cbirlab(t, s.args...), "submitted 1 of 4 shards")
	if !bytes.Equal(trialsOf(t, s.out), s.want) {
		t.Error("trials.csv differs from the local run's")
	}
	if again := cbirlab(t, s.args...); strings.Contains(again, "submitted") {
		t.Errorf("a finished sweep was submitted again:\n%s", again)
	}
}

func TestOnSlurmCtrlCCancelsAndADetachedRunReports(t *testing.T) {
	s := newSlurmSweep(t, `back\slash`)
	cmd, out := s.startHeld(t)
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != exitInterrupted {
		t.Errorf("exit code %d, want %d:\n%s", cmd.ProcessState.ExitCode(), exitInterrupted, out)
	}
	eventually(t, "the queue is empty", func() bool { return len(queued(t, "%i")) == 0 })

	s.release(t)
	detach := slices.Concat(s.args, []string{"--detach", "--cpus", "2", "--sbatch=--begin=now+3"})
	wantAll(t, cbirlab(t, detach...), "20 of 32 method runs are already stored", "will then write the report")
	wantAll(t, cbirlab(t, detach...), "nothing is submitted")
	eventually(t, "the queue is empty", func() bool { return len(queued(t, "%i")) == 0 })
	if !bytes.Equal(trialsOf(t, s.out), s.want) {
		t.Error("trials.csv differs from the local run's")
	}
}

func TestOnSlurmTheQueueSaysWhyItWaits(t *testing.T) {
	s := newSlurmSweep(t, "late")
	out, err := exec.Command("cbirlab", append(s.args, "--sbatch=--begin=now+4")...).CombinedOutput()
	if err != nil || strings.Count(string(out), "Slurm's reason: BeginTime") != 1 {
		t.Errorf("%v: %s", err, out)
	}
}

func TestOnSlurmReadingsGetTheStandingsOfALocalRun(t *testing.T) {
	s := newSlurmSweep(t, "readings")
	path := s.write(t, "claim.toml", `study = "incomplete"
repeats = 6
methods = ["inp", "edc"]
readings = { "data.missing" = [0.6, 0] }
claim = [{ id = "H", says = "EDC is far better", metric = "degradation", method = "edc", difference = { below = -10 } }]`)
	local := filepath.Join(s.dir, "here")
	cbirlab(t, "run", path, "--readings", "--out", local)
	cbirlab(t, "run", path, "--out", s.out) // so that only the other reading is left
	cbirlab(t, "run", path, "--readings", "--out", s.out, "--slurm")
	want, _ := os.ReadFile(filepath.Join(local, "claims.csv"))
	if got, _ := os.ReadFile(filepath.Join(s.out, "claims.csv")); !bytes.Equal(got, want) || !bytes.Contains(got, []byte("depends")) {
		t.Errorf("on Slurm the claims are\n%s\nand here\n%s", got, want)
	}
}
