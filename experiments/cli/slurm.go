package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/cbirlab/cbirlab/experiments"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/internal/progress"
	"github.com/cbirlab/cbirlab/internal/slurm"
	"github.com/cbirlab/cbirlab/internal/store"
	"github.com/cbirlab/cbirlab/internal/table"
)

const (
	defaultShards = 32
	// The pause between two looks at the queue grows from one to the other.
	firstPause, longestPause = 500 * time.Millisecond, 30 * time.Second
	// mostSilences is how many times in a row squeue may fail.
	mostSilences = 20
)

// slurmFlags are the flags of run --slurm.
type slurmFlags struct {
	enabled, detach bool
	options         config.Slurm
	set             *pflag.FlagSet
}

func (f *slurmFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.enabled, "slurm", false, "run the trials as a Slurm job array")
	f.set = pflag.NewFlagSet("slurm", pflag.ContinueOnError)
	f.set.BoolVar(&f.detach, "detach", false, "with --slurm: return at once, and leave a job to write the report")
	f.set.StringVar(&f.options.Partition, "partition", "", "with --slurm: the partition")
	f.set.StringVar(&f.options.Account, "account", "", "with --slurm: the account to charge")
	f.set.StringVar(&f.options.Time, "time", "", "with --slurm: the time limit of each task, as sbatch takes it")
	f.set.StringVar(&f.options.Memory, "memory", "", "with --slurm: the memory of each task, such as 4G")
	f.set.IntVar(&f.options.CPUs, "cpus", 0, "with --slurm: the CPUs, and so the workers, of each task (default 1)")
	f.set.IntVar(&f.options.Shards, "shards", 0, fmt.Sprintf("with --slurm: the number of tasks (default %d)", defaultShards))
	f.set.StringArrayVar(&f.options.Options, "sbatch", nil, "with --slurm: a further argument of sbatch, as in --sbatch=--qos=low; may be repeated")
	cmd.Flags().AddFlagSet(f.set)
}

func (f *slurmFlags) check(cmd *cobra.Command) (err error) {
	if f.enabled && cmd.Flags().Changed("workers") {
		return errors.New("--workers has no effect with --slurm, where each task has a worker for each CPU; use --cpus")
	}
	f.set.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && !f.enabled {
			err = fmt.Errorf("--%s needs --slurm", flag.Name)
		} else if n, isInt := f.set.GetInt(flag.Name); flag.Changed && isInt == nil && (n < 1 || n > config.MaxShards) {
			err = fmt.Errorf("--%s %d is not allowed; expected 1 to %d", flag.Name, n, config.MaxShards)
		}
	})
	return err
}

// over returns the flags laid over the config's [slurm] table.
func (f *slurmFlags) over(file config.Slurm) config.Slurm {
	o := f.options
	return config.Slurm{Partition: cmp.Or(o.Partition, file.Partition), Account: cmp.Or(o.Account, file.Account),
		Time: cmp.Or(o.Time, file.Time), Memory: cmp.Or(o.Memory, file.Memory), CPUs: cmp.Or(o.CPUs, file.CPUs),
		Shards: cmp.Or(o.Shards, file.Shards, defaultShards), Options: slices.Concat(file.Options, o.Options)}
}

func (f *slurmFlags) run(ctx context.Context, cmd *cobra.Command, sweep *experiments.Sweep, others *readings, dryRun bool) error {
	c := sweep.Config
	options := f.over(c.Slurm)
	array := slurm.NewArray(sweep.Folder, options)
	if _, err := exec.LookPath("sbatch"); err != nil && !dryRun {
		return errors.New("--slurm needs sbatch, which is not on the PATH; for another scheduler, use --shard I/N")
	}
	count := min(options.Shards, c.Points()*c.Repeats, slurm.ArraySize(ctx))
	if count == 0 {
		return errors.New("this cluster allows no job arrays; submit cbirlab run --shard I/N yourself")
	}
	shards, err := others.unfinishedShards(sweep, count)
	if err != nil {
		return err
	}
	var flags []string
	if others != nil {
		flags = append(flags, "--readings")
	}
	command := array.ShardsCommand(shards, count, flags...)
	if dryRun {
		describe(cmd.OutOrStdout(), sweep, store.Shard{})
		if len(shards) > 0 {
			fmt.Fprintln(cmd.OutOrStdout(), shellWords(command...))
		}
		if len(shards) > 0 && f.detach {
			fmt.Fprintln(cmd.OutOrStdout(), shellWords(array.ReportCommand("JOB")...))
		}
		return nil
	}

	if err := prepareFolder(cmd, sweep); err != nil {
		return failed(err)
	}
	if err := sweep.Claim(experiments.Studies()); err != nil {
		return failed(err)
	}
	if len(shards) == 0 {
		return present(cmd, sweep.Dir, sweep.Stored.Table, sweep.Stored.Table, sweep.Manifest, others)
	}
	job, err := f.submitAndFollow(ctx, cmd, sweep, array, command, fmt.Sprintf("%d of %d shards", len(shards), count))
	if err != nil || f.detach {
		return failed(err)
	}
	// What is stored decides: Slurm calls even a cancelled array a success.
	nameMissing(cmd.ErrOrStderr(), sweep.Stored)
	shards, err = others.unfinishedShards(sweep, count)
	err = errors.Join(err, present(cmd, sweep.Dir, sweep.Stored.Table, sweep.Stored.Table, sweep.Manifest, nil))
	if len(shards) > 0 {
		err = errors.Join(err, fmt.Errorf("job %s left %s unfinished; its logs are in %s, and the same command submits only what is missing",
			job, delimited.Count(len(shards), "shard"), array.Dir))
	}
	return failed(err)
}

// submitAndFollow returns when the array has ended or, with --detach, when the job
// that writes its report is queued too. An interruption cancels both.
func (f *slurmFlags) submitAndFollow(ctx context.Context, cmd *cobra.Command, sweep *experiments.Sweep,
	array *slurm.Array, command []string, what string,
) (slurm.Job, error) {
	defer holdExit()()
	job, err := submitOnce(ctx, cmd, array, command, what)
	if job == "" {
		return "", err
	}
	var reporter slurm.Job
	switch {
	case err != nil || ctx.Err() != nil:
	case f.detach:
		reporter, err = slurm.Submit(ctx, array.ReportCommand(job))
	default:
		err = follow(ctx, cmd, sweep, array, job)
	}
	if ctx.Err() == nil {
		if reporter != "" {
			fmt.Fprintf(cmd.ErrOrStderr(), "job %s will then write the report into %s\n", reporter, sweep.Dir)
		}
		return job, err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "cancelling job %s; finished trials are kept\n", job)
	var cancelErr error
	if reporter != "" { // first, or the array's end would start it
		cancelErr = reporter.Cancel()
	}
	return job, cmp.Or(job.Cancel(), cancelErr, ctx.Err())
}

// submitOnce submits the array, unless an earlier submission is still at work.
func submitOnce(ctx context.Context, cmd *cobra.Command, array *slurm.Array, command []string, what string) (slurm.Job, error) {
	if job := array.Last(); job != "" {
		if active, _, err := job.Active(ctx, array.Name()); err != nil {
			return "", err
		} else if active {
			fmt.Fprintf(cmd.ErrOrStderr(), "job %s is still at work on this sweep, so nothing is submitted\n", job)
			return job, nil
		}
	}
	if err := cmp.Or(array.Freeze(), ctx.Err()); err != nil {
		return "", err
	}
	job, err := slurm.Submit(ctx, command)
	if err != nil {
		return "", err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "submitted %s as job %s; logs: %s\n", what, job, array.Dir)
	return job, array.Remember(job)
}

// follow shows progress until the job has ended, and leaves its results in sweep.Stored.
func follow(ctx context.Context, cmd *cobra.Command, sweep *experiments.Sweep, array *slurm.Array, job slurm.Job) error {
	done := sweep.Stored.Table.Count(table.Done)
	var meter *progress.Meter // starts with the first task, so that time in the queue does not count as work
	lastReason := "None"      // Slurm's word until it has looked at the job
	for pause, silences := firstPause, 0; ; pause = min(pause*6/5, longestPause) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
		active, waitsFor, err := job.Active(ctx, array.Name())
		if err != nil { // a busy controller may not answer for a while
			silences++
			if silences == mostSilences {
				return fmt.Errorf("lost sight of job %s, which may still be running: %w", job, err)
			}
			continue
		}
		silences = 0
		if meter == nil && waitsFor != "" {
			if waitsFor != lastReason {
				fmt.Fprintf(cmd.ErrOrStderr(), "job %s waits in the queue; Slurm's reason: %s\n", job, waitsFor)
			}
			lastReason = waitsFor
			continue
		} else if meter == nil {
			meter = progress.Start(cmd.ErrOrStderr(), sweep.Config.Name, sweep.Config.Runs()-done)
			defer meter.Stop()
		}
		stored, err := sweep.Read()
		if err != nil {
			return err
		}
		now := stored.Table.Count(table.Done)
		meter.Add(now - done)
		sweep.Stored, done = stored, now
		if !active {
			return nil
		}
	}
}

// shellWords spells a command so that it can be pasted into a shell.
func shellWords(words ...string) string { return shellescape.QuoteCommand(words) }
