package slurm

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/replace"
	"github.com/cbirlab/cbirlab/internal/store"
)

// script is the batch script of every job. All paths and names reach it as
// arguments, so none is ever read as shell code. It ends in exec, so that
// Slurm's signals reach the program.
const script = `#!/bin/sh
# Usage: job.sh FOLDER SHARDS COMMAND...; SHARDS is 0 for a job that is no array.
folder=$1 shards=$2
shift 2
if [ "$shards" -eq 0 ]; then
	exec "$@" >>"$folder/$SLURM_JOB_ID.log" 2>&1
fi
exec "$@" --shard "$((SLURM_ARRAY_TASK_ID + 1))/$shards" >>"$folder/${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID.log" 2>&1
`

// Array is the submission of one sweep. Its binary, config, script and logs lie
// in a folder named for the sweep's plan, so nothing that the user rebuilds or
// edits afterwards can reach a job that waits.
type Array struct {
	Dir string // absolute

	results *store.Folder
	out     string // the result folder, absolute
	options config.Slurm
}

// NewArray describes the submission of a folder's sweep, and writes nothing.
func NewArray(results *store.Folder, options config.Slurm) *Array {
	out := config.RealPath(results.Dir)
	return &Array{Dir: filepath.Join(out, "slurm", results.Plan()), results: results, out: out, options: options}
}

// Name is the name of the array's jobs.
func (a *Array) Name() string { return "cbirlab-" + a.results.Plan()[:8] }

func (a *Array) binary() string { return filepath.Join(a.Dir, "cbirlab") }
func (a *Array) config() string { return filepath.Join(a.Dir, a.results.Config.Name+".toml") }
func (a *Array) script() string { return filepath.Join(a.Dir, "job.sh") }
func (a *Array) record() string { return filepath.Join(a.Dir, "job") }

// Freeze copies this program and the config to where the jobs will find them.
func (a *Array) Freeze() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	binary, err := os.ReadFile(self)
	if err != nil {
		return err
	}
	return cmp.Or(os.MkdirAll(a.Dir, 0o777),
		replace.Bytes(a.binary(), binary, 0o777),
		replace.Bytes(a.config(), a.results.Config.Encode(a.Dir), 0o666),
		replace.Bytes(a.script(), []byte(script), 0o777))
}

// ShardsCommand returns the sbatch command for some of count shards, which count from 1.
// The stored trials have been checked at submission, so the tasks trust them.
// The flags are further ones of run.
func (a *Array) ShardsCommand(shards []int, count int, flags ...string) []string {
	run := []string{strconv.Itoa(count), a.binary(), "run", a.config(), "--trust-stored", "--out", a.out}
	return a.sbatch("%A_%a.log", []string{"--array=" + taskList(shards)}, append(run, flags...)...)
}

// ReportCommand returns the sbatch command of a job that writes the report when
// another has ended, in whatever way.
func (a *Array) ReportCommand(after Job) []string {
	return a.sbatch("%j.log", append(after.where(), "--dependency=afterany:"+after.number()), "0", a.binary(), "report", a.out)
}

func (a *Array) sbatch(log string, options []string, scriptArgs ...string) []string {
	// Slurm's own messages, such as that of a time limit, join the script's log.
	// Its patterns have no way to spell a backslash.
	log = filepath.Join(strings.ReplaceAll(a.Dir, "%", "%%"), log)
	if strings.Contains(log, `\`) {
		log = os.DevNull
	}
	command := []string{"sbatch", "--parsable", "--output=" + log, "--open-mode=append",
		"--cpus-per-task=" + strconv.Itoa(max(a.options.CPUs, 1))}
	o := a.options
	for _, given := range [][2]string{{"partition", o.Partition}, {"account", o.Account}, {"time", o.Time}, {"mem", o.Memory}} {
		if given[1] != "" {
			command = append(command, "--"+given[0]+"="+given[1])
		}
	}
	return slices.Concat(command, o.Options, options, []string{"--job-name=" + a.Name(), a.script(), a.Dir}, scriptArgs)
}

// taskList spells rising shard numbers as task indices, which count from 0: "0-3,7".
func taskList(shards []int) string {
	var stretches []string
	for len(shards) > 0 {
		last := 0
		for last+1 < len(shards) && shards[last+1] == shards[last]+1 {
			last++
		}
		stretch := strconv.Itoa(shards[0] - 1)
		if last > 0 {
			stretch = fmt.Sprintf("%s-%d", stretch, shards[last]-1)
		}
		stretches = append(stretches, stretch)
		shards = shards[last+1:]
	}
	return strings.Join(stretches, ",")
}

// Remember records the array's job, so that a later run can find it.
func (a *Array) Remember(job Job) error { return replace.Bytes(a.record(), []byte(job+"\n"), 0o666) }

// Last returns the job that was last submitted for this sweep, or "".
func (a *Array) Last() Job {
	text, _ := os.ReadFile(a.record()) // absent before the first submission
	return Job(jobForm.Find(text))
}
