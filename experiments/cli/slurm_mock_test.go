//go:build unix

package cli

import (
	"strings"
	"syscall"
	"testing"
)

// newMockSlurm stands scripts in for Slurm's commands. Like the real ones, squeue
// and scancel pass over the job if a filter of theirs is in the environment. Jobs
// are numbered from 7, on the cluster "east", and wait for ever.
func newMockSlurm(t *testing.T, env ...string) *workshop {
	w := newWorkshop(t, map[string]string{
		"c.toml":   "study = 'incomplete'\nrepeats = 2",
		"scontrol": "#!/bin/sh\necho 'MaxArraySize = 10'",
		"sbatch": `#!/bin/sh
for word; do case $word in --job-name=*) echo "${word#*=}" >name; esac; done
env >sbatch.env
echo "$@" >>submitted
if [ "$(wc -l <submitted)" -eq "${SLOW_CALL:-0}" ]; then echo yes >slow; sleep 1; fi
echo "$(($(wc -l <submitted) + 6));east"`,
		"squeue":  "#!/bin/sh\necho yes >>asked\nenv | grep -q ^SQUEUE_ || echo \"job:$(cat name) state:PENDING Priority\"",
		"scancel": "#!/bin/sh\nenv | grep -q ^SCANCEL_ || echo \"$@\" >>cancelled",
	})
	w.env = append(w.env, env...)
	return w
}

func TestSlurmIgnoresTheUsersFilters(t *testing.T) {
	for _, setting := range []string{"SQUEUE_STATES=R", "SQUEUE_PARTITION=gpu", "SQUEUE_USERS=other", "SCANCEL_STATE=RUNNING", "SCANCEL_PARTITION=gpu", "SCANCEL_NAME=x"} {
		t.Run(setting, func(t *testing.T) {
			w := newMockSlurm(t, setting)
			w.exits(w.start("cbirlab", "run", "c.toml", "--slurm", "--detach"), 0)
			cmd := w.start("cbirlab", "run", "c.toml", "--slurm")
			eventually(t, "the job is followed", func() bool { return strings.Count(w.await("asked"), "yes") > 1 })
			w.signal(cmd, syscall.SIGINT)
			w.exits(cmd, exitInterrupted)
			if w.await("cancelled") != "--clusters=east 7" {
				t.Errorf("cancelled %q", w.await("cancelled"))
			}
			if arrays := strings.Count(w.await("submitted"), "--array"); arrays != 1 {
				t.Errorf("%d arrays were submitted:\n%s", arrays, &w.out)
			}
		})
	}
}

func TestSlurmJobsInheritNoLimitAndShareACluster(t *testing.T) {
	dropped := []string{"SLURM_MEM_PER_NODE=1", "SLURM_MEM_PER_CPU=100000", "SLURM_CPUS_PER_TASK=3", "SBATCH_WAIT=1", "SBATCH_ARRAY_INX=0-9"}
	w := newMockSlurm(t, append(dropped, "SBATCH_ACCOUNT=lab")...)
	w.exits(w.start("cbirlab", "run", "c.toml", "--slurm", "--detach", "--sbatch=--clusters=west,east"), 0)
	for _, setting := range dropped {
		if strings.Contains(w.await("sbatch.env"), setting) {
			t.Errorf("sbatch got %s", setting)
		}
	}
	wantAll(t, w.await("sbatch.env"), "SBATCH_ACCOUNT=lab")
	wantAll(t, w.await("submitted"), "--clusters=west,east --clusters=east --dependency=afterany:7")
	w.exits(w.start("cbirlab", "run", "c.toml", "--slurm", "--workers", "4"), exitBadInput)
}

func TestCtrlCDuringSbatchLeavesNoJob(t *testing.T) {
	for _, c := range []struct{ slowCall, flags, cancelled string }{
		{"1", "", "7"},
		{"1", "--detach", "7"},
		{"2", "--detach", "8\n7"},
	} {
		t.Run(c.slowCall+c.flags, func(t *testing.T) {
			w := newMockSlurm(t, "SLOW_CALL="+c.slowCall)
			cmd := w.start(strings.Fields("cbirlab run c.toml --slurm " + c.flags)...)
			w.await("slow")
			w.signal(cmd, syscall.SIGINT)
			w.exits(cmd, exitInterrupted)
			if got := strings.ReplaceAll(w.await("cancelled"), "--clusters=east ", ""); got != c.cancelled {
				t.Errorf("cancelled %q, want %q", got, c.cancelled)
			}
		})
	}
}
