// Package slurm submits the shards of a sweep as one Slurm job array, through
// Slurm's own commands.
package slurm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// defaultArraySize is Slurm's MaxArraySize where a cluster does not say.
const defaultArraySize = 1001

// Job is a job's number, followed on a federation by ";" and its cluster.
type Job string

var jobForm = regexp.MustCompile(`(?m)^\d+(;\S+)?$`)

func (j Job) number() string {
	number, _, _ := strings.Cut(string(j), ";")
	return number
}

// where returns the options that send a command to the job's cluster.
func (j Job) where() []string {
	if _, cluster, ok := strings.Cut(string(j), ";"); ok {
		return []string{"--clusters=" + cluster}
	}
	return nil
}

// foreignSetting matches the environment variables that would change what our
// commands do: the user's filters for squeue and scancel, two defaults of sbatch
// that suit no job of ours, and the allocation of a job that encloses this process.
var foreignSetting = regexp.MustCompile(`^(SQUEUE_|SCANCEL_|SBATCH_(WAIT|ARRAY_INX)=|SLURM_(MEM_PER_|CPUS_PER_TASK=))`)

// call runs one of Slurm's commands and returns its output.
func call(ctx context.Context, name string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Stderr, cmd.SysProcAttr, cmd.WaitDelay = &stderr, ownGroup(), time.Second
	cmd.Env = slices.DeleteFunc(cmd.Environ(), foreignSetting.MatchString)
	out, err := cmd.Output()
	if ctx.Err() != nil {
		return "", ctx.Err()
	} else if err != nil {
		return "", fmt.Errorf("%s: %w: %s", name, err, strings.TrimSpace(stderr.String()))
	}
	return string(out), nil
}

var arrayLimit = regexp.MustCompile(`(?i)(?:MaxArraySize|max_array_tasks)\s*=\s*(\d+)`)

// ArraySize returns the most tasks that one job array may have.
func ArraySize(ctx context.Context) int {
	settings, _ := call(ctx, "scontrol", "show", "config") // sbatch will report a cluster that is out of reach
	size := -1
	for _, match := range arrayLimit.FindAllStringSubmatch(settings, -1) {
		if limit, err := strconv.Atoi(match[1]); err == nil && (size < 0 || limit < size) {
			size = limit
		}
	}
	if size < 0 {
		return defaultArraySize
	}
	return size
}

// patience is how long Submit still waits for sbatch after an interruption.
const patience = 30 * time.Second

// Submit runs an sbatch command line. It goes on for a while after ctx has ended,
// since the job may exist already, and only its number can cancel it.
func Submit(ctx context.Context, command []string) (Job, error) {
	waiting, giveUp := context.WithCancel(context.Background())
	defer giveUp()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(patience, giveUp) })()
	out, err := call(waiting, command[0], command[1:]...)
	if waiting.Err() != nil {
		return "", errors.New("sbatch gave no answer; look with squeue whether it has submitted a job")
	}
	job := Job(jobForm.FindString(out))
	if err == nil && job == "" {
		err = fmt.Errorf("sbatch printed no job number: %q", out)
	}
	return job, err
}

var pending = regexp.MustCompile(`(?m) state:PENDING (.*)$`)

// Active reports whether any of the job's tasks waits or runs and, if they all
// wait, Slurm's reason. The name guards against a number that Slurm has since
// given to another job.
func (j Job) Active(ctx context.Context, name string) (active bool, waitsFor string, err error) {
	out, err := call(ctx, "squeue", append(j.where(), "--noheader", "--jobs="+j.number(), "--format=job:%j state:%T %r")...)
	if err != nil && strings.Contains(err.Error(), "Invalid job id") { // ended, and since forgotten
		return false, "", nil
	}
	tasks := strings.Count(out, "job:"+name)
	if waiting := pending.FindAllStringSubmatch(out, -1); tasks > 0 && len(waiting) == tasks {
		waitsFor = waiting[0][1]
	}
	return tasks > 0, waitsFor, err
}

// Cancel ends all of the job's tasks. They get SIGTERM first, and store what
// they have finished.
func (j Job) Cancel() error {
	_, err := call(context.Background(), "scancel", append(j.where(), j.number())...)
	return err
}
