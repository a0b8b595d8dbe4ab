package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cbirlab/cbirlab/experiments"
	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/internal/report"
	"github.com/cbirlab/cbirlab/internal/store"
	"github.com/cbirlab/cbirlab/internal/table"
)

const resultsDir = "results"

func runCommand() *cobra.Command {
	var (
		flags          planFlags
		cluster        slurmFlags
		out, shardText string
		dryRun, trust  bool
		allReadings    bool
	)
	cmd := &cobra.Command{
		Use:   "run CONFIG",
		Short: "Run one config, skipping the trials that are already stored",
		Long: `Run one config into a result folder. CONFIG is a TOML file, the name of an
embedded config (see "cbirlab list"), or the name of a study for its defaults.
A run that was stopped goes on where it left off, and failed trials are retried.`,
		Example: `  cbirlab run shahabi-fig1a
  cbirlab run shahabi-fig1a --set repeats=100 --set model.el_min_keep=0.5 --out results/half
  cbirlab run shahabi-fig1a --readings
  cbirlab run sweep.toml --shard 2/8
  cbirlab run sweep.toml --slurm --partition short --time 2:00:00`,
		Args:              oneArgument("CONFIG"),
		ValidArgsFunction: completeConfigs,
		RunE: func(cmd *cobra.Command, args []string) error {
			shard, err := parseShard(cmd, shardText)
			if err != nil {
				return err
			}
			if err := cluster.check(cmd); err != nil {
				return err
			}
			ctx := cmd.Context()
			plan, err := flags.plan(ctx, cmd, args[0])
			if err != nil {
				return err
			}
			reuse := experiments.OpenOptions{Shard: shard, TrustStored: trust || dryRun}
			sweep, err := openFolder(plan, cmp.Or(out, filepath.Join(resultsDir, plan.Config.Name)), reuse)
			if err != nil {
				return err
			}
			var others *readings // nil unless they are asked for
			if allReadings {
				if len(plan.Config.Choices) == 0 || len(plan.Config.Claims) == 0 {
					return fmt.Errorf("--readings: %s has no [readings] table, or no [[claim]] to judge under it", args[0])
				}
				others, err = flags.planReadings(cmd, sweep, reuse)
			}
			switch {
			case err != nil:
				return err
			case cluster.enabled:
				return cluster.run(ctx, cmd, sweep, others, dryRun)
			case dryRun:
				describe(cmd.OutOrStdout(), sweep, shard)
				return others.describe(cmd.OutOrStdout(), sweep.Config, shard)
			}
			return runHere(ctx, cmd, sweep, others, shard)
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&out, "out", "", "the result folder (default results/<name of the config>)")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "check the config and say what would run; write nothing")
	cmd.Flags().StringVar(&shardText, "shard", "", "run only share `I/N` of the trials; merge the shares with report")
	cmd.Flags().BoolVar(&trust, "trust-stored", false, "reuse the stored trials of outside code without running any of them again")
	cmd.Flags().BoolVar(&allReadings, "readings", false, "also judge each claim under every combination of the config's [readings]")
	cluster.register(cmd)
	cmd.MarkFlagsMutuallyExclusive("shard", "slurm")
	return cmd
}

// openFolder opens the result folder of a plan, unless that would cost a user's file.
func openFolder(plan *experiments.Plan, dir string, o experiments.OpenOptions) (*experiments.Sweep, error) {
	sweep, err := plan.OpenWith(dir, o)
	if errors.Is(err, experiments.ErrRecheck) {
		return nil, failed(err)
	}
	if err != nil {
		return nil, err
	}
	return sweep, report.Writable(dir, plan.Config)
}

// prepareFolder keeps the files that the user has edited. It then removes the
// figures of another sweep that last used the folder, since this one may be
// stopped before it draws its own.
func prepareFolder(cmd *cobra.Command, sweep *experiments.Sweep) error {
	sweep.Messages = cmd.ErrOrStderr()
	if err := store.KeepEdited(sweep.Dir, sweep.Messages); err != nil {
		return err
	}
	if was, err := store.Open(sweep.Dir, nil, experiments.Studies()); err == nil && was.Plan() != sweep.Plan() {
		return report.RemoveFigures(sweep.Dir)
	}
	return nil
}

// parseShard reads --shard. Without that flag it returns the zero shard, which is all trials.
func parseShard(cmd *cobra.Command, text string) (store.Shard, error) {
	if !cmd.Flags().Changed("shard") {
		return store.Shard{}, nil
	}
	shard, err := store.ParseShard(text)
	if err != nil {
		return shard, fmt.Errorf("--shard: %w", err)
	}
	return shard, nil
}

// runHere runs a sweep on this machine, and its other readings unless those are nil.
func runHere(ctx context.Context, cmd *cobra.Command, sweep *experiments.Sweep, others *readings, shard store.Shard) error {
	if shard.Count > 0 {
		if err := runShard(cmd, sweep, others, shard); err != nil {
			return err
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "shard %s is finished; when all are, run: cbirlab report %s\n", shard, shellWords(sweep.Dir))
		return nil
	}
	if err := runTrials(ctx, cmd, sweep, shard); err != nil {
		return err
	}
	return present(cmd, sweep.Dir, sweep.Stored.Table, sweep.Stored.Table, sweep.Manifest, others)
}

func runShard(cmd *cobra.Command, sweep *experiments.Sweep, others *readings, shard store.Shard) error {
	if err := runTrials(cmd.Context(), cmd, sweep, shard); err != nil {
		return err
	}
	left, err := others.runShard(sweep, shard)
	left += sweep.Left(shard)
	if err == nil && left > 0 {
		return failure{fmt.Errorf("%d method runs of shard %s failed; run it again to retry them", left, shard)}
	}
	return err
}

func runTrials(ctx context.Context, cmd *cobra.Command, sweep *experiments.Sweep, shard store.Shard) error {
	if err := sweep.Fits(shard); err != nil {
		return err
	}
	if err := prepareFolder(cmd, sweep); err != nil {
		return failed(err)
	}
	defer holdExit()()
	err := sweep.Run(ctx, shard)
	if errors.Is(err, context.Canceled) {
		fmt.Fprintf(cmd.ErrOrStderr(), "%d of %d method runs are stored in %s; the same command goes on from there\n",
			sweep.Stored.Table.Count(table.Done)+sweep.Stored.Table.CandidatesDone(), sweep.Config.Runs()+sweep.Config.TuningRuns(), sweep.Dir)
	}
	return failed(err)
}

// present writes a folder's tables, figures and page, as report.Write does, and prints the summary.
// It runs the other readings; if those are nil, it uses any that the folder holds.
func present(cmd *cobra.Command, dir string, whole, t *table.Table, m *store.Manifest, others *readings) error {
	r, err := writeReport(cmd, dir, whole, t, m)
	if err != nil {
		return err
	}
	var failures []error
	if others != nil {
		err = addStandings(r, others.trials)
		failures = others.failures
	} else {
		err = addStoredStandings(cmd, r, m)
	}
	if err != nil {
		return err
	}
	r.Print(cmd.OutOrStdout())
	fmt.Fprintf(cmd.ErrOrStderr(), "figures and tables: %s\n", filepath.Join(dir, store.PageFile))
	return errors.Join(append(failures, failedRuns(t))...)
}

func writeReport(cmd *cobra.Command, dir string, whole, t *table.Table, m *store.Manifest) (*report.Report, error) {
	if err := store.KeepEdited(dir, cmd.ErrOrStderr()); err != nil {
		return nil, failed(err)
	}
	r, err := report.Write(dir, whole, t, m)
	if r == nil {
		return nil, failed(err)
	}
	for _, note := range r.Notes {
		fmt.Fprintln(cmd.ErrOrStderr(), "note:", note)
	}
	return r, err // a claim that selects no rows is bad input
}

func failedRuns(t *table.Table) error {
	if n := t.Count(table.Failed); n > 0 {
		return failure{fmt.Errorf("%s: %d of %d method runs failed; the others are stored, and the next run retries these",
			t.Config.Name, n, t.Config.Runs())}
	}
	if n := t.Count(table.Missing); n > 0 {
		return failure{fmt.Errorf("%s: %d of %d method runs are missing; cbirlab run adds them", t.Config.Name, n, t.Config.Runs())}
	}
	return nil
}

// describe prints what a run would do.
func describe(w io.Writer, sweep *experiments.Sweep, shard store.Shard) {
	const mostValues = 12
	c := sweep.Config
	fmt.Fprintf(w, "study:    %s\nmethods:  %s\n", c.Study.Name, strings.Join(c.MethodNames(), ", "))
	for _, s := range c.Sweep {
		var values []string
		for _, v := range s.Shown[:min(len(s.Shown), mostValues)] {
			values = append(values, v.String())
		}
		if len(s.Shown) > mostValues {
			values = append(values, fmt.Sprintf("... (%d values)", len(s.Shown)))
		}
		fmt.Fprintf(w, "sweep:    %s = %s\n", c.Study.Keys[s.Key].Name, strings.Join(values, ", "))
	}
	fmt.Fprintf(w, "trials:   %d (%s x %s)\n", c.Points()*c.Repeats, delimited.Count(c.Points(), "point"), delimited.Count(c.Repeats, "repeat"))
	for _, m := range c.Methods {
		if t := m.Tuning; t != nil {
			fmt.Fprintf(w, "tuning:   %s, %s in each trial\n", m.Name, delimited.Count(t.To-t.From, "candidate"))
		}
	}
	fmt.Fprintf(w, "to run:   %d of %d method runs\nfolder:   %s\n", sweep.Left(shard), c.Runs()+c.TuningRuns(), sweep.Dir)
}
