package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/cbirlab/cbirlab/configs"
	"github.com/cbirlab/cbirlab/experiments"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/claims"
	"github.com/cbirlab/cbirlab/internal/report"
	"github.com/cbirlab/cbirlab/internal/store"
)

// fittedDir holds the result folders of the readings that come closest to the papers.
const fittedDir = "fitted"

// reproduction is one call of reproduce.
type reproduction struct {
	planFlags
	cmd *cobra.Command
	out string

	sweeps   []*experiments.Sweep
	readings []*readings // of each sweep
	failures []error     // of sweeps in which some runs failed
}

func reproduceCommand() *cobra.Command {
	var p reproduction
	var shardText string
	cmd := &cobra.Command{
		Use:   "reproduce",
		Short: "Run both papers' experiments, draw their figures and judge their claims",
		Long: `Run every paper config into a folder of its own, the papers' six figures first.
Then judge each claim under every reading, draw the figures again under the
reading that comes closest to each paper, and write index.html over it all.
A claim that fails is a finding, not an error.`,
		Example: "  cbirlab reproduce\n  cbirlab reproduce --set repeats=100 --out results/long",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("reproduce runs every paper config; for one, use: cbirlab run %s --readings", shellWords(args[0]))
			}
			return nil
		},
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			p.cmd = cmd
			shard, err := parseShard(cmd, shardText)
			if err != nil {
				return err
			}
			if err := p.open(); err != nil {
				return err
			}
			if shard.Count > 0 {
				return p.runShard(shard)
			}
			return p.runAll()
		},
	}
	p.register(cmd)
	cmd.Flags().StringVar(&p.out, "out", resultsDir, "the folder that gets one result folder for each config")
	cmd.Flags().StringVar(&shardText, "shard", "", "run only share `I/N` of the trials; then finish with reproduce alone")
	return cmd
}

// open plans every config and its readings, so that bad input is found before any work.
func (p *reproduction) open() error {
	if err := report.IndexWritable(p.out); err != nil {
		return err
	}
	names := configs.Papers()
	figures := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !configs.IsFigure(name) })
	for _, name := range append(figures, slices.DeleteFunc(names, configs.IsFigure)...) {
		sweep, err := p.openSweep(p.planFlags, name, filepath.Join(p.out, name))
		if err != nil {
			return err
		}
		r, err := p.planReadings(p.cmd, sweep, experiments.OpenOptions{})
		if err != nil {
			return err
		}
		p.sweeps, p.readings = append(p.sweeps, sweep), append(p.readings, r)
	}
	return nil
}

func (p *reproduction) openSweep(flags planFlags, name, dir string) (*experiments.Sweep, error) {
	plan, err := flags.plan(p.cmd.Context(), p.cmd, name)
	if err != nil {
		return nil, err
	}
	return openFolder(plan, dir, experiments.OpenOptions{})
}

func (p *reproduction) runShard(shard store.Shard) error {
	for i, sweep := range p.sweeps {
		if err := runShard(p.cmd, sweep, p.readings[i], shard); err != nil {
			return err
		}
	}
	fmt.Fprintf(p.cmd.ErrOrStderr(), "shard %s is finished; when all are, run the same command without --shard\n", shard)
	return nil
}

func (p *reproduction) runAll() error {
	start := time.Now()
	done := func(what string) {
		fmt.Fprintf(p.cmd.ErrOrStderr(), "%5.1f s  %s\n", time.Since(start).Seconds(), what)
	}
	var reports []*report.Report
	for _, sweep := range p.sweeps {
		r, err := p.runSweep(sweep)
		if err != nil {
			return err
		}
		reports = append(reports, r)
		done(filepath.Join(sweep.Dir, store.PageFile))
	}
	var studies []string
	for i, r := range reports {
		c := r.Table.Config
		if err := addStandings(r, p.readings[i].trials); err != nil {
			return err
		}
		p.failures = append(p.failures, p.readings[i].failures...)
		if len(c.Choices) > 0 {
			done(fmt.Sprintf("%s under %d readings", c.Name, c.Readings()))
		}
		if !slices.Contains(studies, c.Study.Name) {
			studies = append(studies, c.Study.Name)
		}
	}
	var fitted []report.FittedRun
	for _, name := range studies {
		f, err := p.runFitted(slices.DeleteFunc(slices.Clone(reports), func(r *report.Report) bool { return r.Table.Config.Study.Name != name }))
		if err != nil {
			return err
		}
		fitted = append(fitted, f)
		done(fmt.Sprintf("the %s study under the reading closest to its paper", name))
	}
	if err := report.WriteIndex(p.out, reports, fitted, p.cmd.OutOrStdout()); err != nil {
		return failed(err)
	}
	fmt.Fprintf(p.cmd.ErrOrStderr(), "figures, claims and evidence: %s\n", filepath.Join(p.out, report.IndexFile))
	return errors.Join(p.failures...)
}

func (p *reproduction) runSweep(sweep *experiments.Sweep) (*report.Report, error) {
	if err := runTrials(p.cmd.Context(), p.cmd, sweep, store.Shard{}); err != nil {
		return nil, err
	}
	p.failures = append(p.failures, failedRuns(sweep.Stored.Table))
	return writeReport(p.cmd, sweep.Dir, sweep.Stored.Table, sweep.Stored.Table, sweep.Manifest)
}

// runFitted runs one study's figures and claims again, under the reading that comes
// closest to its paper. The seed is one that had no part in choosing that reading.
func (p *reproduction) runFitted(reports []*report.Report) (report.FittedRun, error) {
	var results []claims.Result
	for _, r := range reports {
		results = append(results, r.Verdicts...)
	}
	// A key may change only if the claims of every figure were judged under it.
	free := func(key string) bool {
		return !slices.ContainsFunc(reports, func(r *report.Report) bool {
			return configs.IsFigure(r.Table.Config.Name) && !r.Table.Config.HasReadings(key)
		})
	}
	first := reports[0].Table.Config
	f := report.FittedRun{Fitted: claims.Fitted{Study: first.Study.Name, Reading: claims.Closest(results, free), Seed: claims.SeedAfter(first.Seed, 2)}}
	note := fmt.Sprintf("This reading was chosen to fit the paper, and run on a fresh seed: %s.", f.Reading)
	for _, r := range reports {
		c := r.Table.Config
		if !configs.IsFigure(c.Name) && !slices.ContainsFunc(r.Verdicts, func(v claims.Result) bool { return !v.Question }) {
			continue
		}
		flags := p.planFlags
		flags.sets = append(slices.Clone(flags.sets), fmt.Sprint("seed=", f.Seed), "figure.1.note="+study.Quote(note),
			"title="+study.Quote(c.Title+", under the reading chosen to fit"))
		for _, s := range f.Reading {
			if c.HasReadings(s.Key) {
				flags.sets = append(flags.sets, s.Key+"="+s.Value)
			}
		}
		sweep, err := p.openSweep(flags, c.Name, filepath.Join(p.out, fittedDir, c.Name))
		if err != nil {
			return f, err
		}
		again, err := p.runSweep(sweep)
		if err != nil {
			return f, err
		}
		f.Reports = append(f.Reports, again)
		f.Count(again.Verdicts)
	}
	return f, nil
}
