package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cbirlab/cbirlab/experiments"
	"github.com/cbirlab/cbirlab/internal/claims"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/report"
	"github.com/cbirlab/cbirlab/internal/store"
	"github.com/cbirlab/cbirlab/internal/table"
)

// readingsDir lies within a result folder, and holds a result folder for each grid of readings.
const readingsDir = "readings"

var errReadingsMissing = errors.New("some runs under [readings] are missing")

// readings runs the trials that a config's claims need under its [readings].
// A nil *readings has no shard to run and nothing to describe.
type readings struct {
	cmd      *cobra.Command
	workers  int
	reuse    experiments.OpenOptions
	dir      string
	grids    []*experiments.Plan
	failures []error // of grids in which some runs failed
}

// planReadings checks every reading of a sweep, before any of them runs.
func (f *planFlags) planReadings(cmd *cobra.Command, sweep *experiments.Sweep, reuse experiments.OpenOptions) (*readings, error) {
	reuse.Within = sweep.Dir
	r := &readings{cmd: cmd, workers: f.workers, reuse: reuse, dir: filepath.Join(sweep.Dir, readingsDir)}
	if len(sweep.Config.Choices) == 0 || len(sweep.Config.Claims) == 0 {
		return r, nil
	}
	grids, err := sweep.Config.Grids()
	if err != nil {
		return nil, err
	}
	for _, grid := range grids {
		plan, err := r.plan(grid)
		if err != nil {
			return nil, err
		}
		r.grids = append(r.grids, plan)
	}
	return r, nil
}

// plan checks a grid. What it would say of the data has been said for the default reading.
func (r *readings) plan(grid config.Grid) (*experiments.Plan, error) {
	plan, err := experiments.NewPlan(r.cmd.Context(), grid.Config, experiments.Options{Workers: r.workers})
	if err == nil {
		plan.SendMessagesTo(r.cmd.ErrOrStderr())
	}
	return plan, err
}

// run runs a shard of one grid into the folder of that name.
func (r *readings) run(name string, plan *experiments.Plan, shard store.Shard) (*experiments.Sweep, error) {
	sweep, err := plan.OpenWith(filepath.Join(r.dir, name), r.reuse)
	if err != nil {
		return nil, err
	}
	return sweep, runTrials(r.cmd.Context(), r.cmd, sweep, shard)
}

// trials runs whatever a grid still lacks. It is a claims.Trials.
func (r *readings) trials(name string, grid config.Grid) (*table.Table, error) {
	plan, err := r.planOf(name, grid)
	if err != nil {
		return nil, err
	}
	sweep, err := r.run(name, plan, store.Shard{})
	if err != nil {
		return nil, err
	}
	r.failures = append(r.failures, failedRuns(sweep.Stored.Table))
	return sweep.Stored.Table, nil
}

func (r *readings) planOf(name string, grid config.Grid) (*experiments.Plan, error) {
	for i, plan := range r.grids {
		if name == claims.GridName(i) {
			return plan, nil
		}
	}
	return r.plan(grid)
}

// runShard runs one shard of every grid, and returns how many of its runs failed.
func (r *readings) runShard(of *experiments.Sweep, shard store.Shard) (failed int, err error) {
	if r == nil {
		return 0, nil
	}
	for i, plan := range r.grids {
		sweep, err := r.run(claims.GridName(i), plan, shard)
		if err != nil {
			return 0, err
		}
		failed += sweep.Left(shard)
	}
	if failed > 0 {
		return failed, nil
	}
	return 0, r.confirmIfLast(of)
}

// confirmIfLast runs the trials on the second seed, if every shard has finished.
// Which of them are needed is known only then, and report runs no trial.
func (r *readings) confirmIfLast(sweep *experiments.Sweep) error {
	stored := storedReadings(sweep.Dir, sweep.Manifest)
	for i, plan := range r.grids {
		if _, err := stored(claims.GridName(i), config.Grid{Config: plan.Config}); err != nil {
			return nil //nolint:nilerr // a later shard will do it
		}
	}
	defaults, _, _ := claims.Judge(sweep.Stored.Table) // only their ids matter here
	_, err := claims.JudgeReadings(sweep.Config, defaults, r.trials)
	return err
}

// unfinishedShards returns which of count shards have work left, under the default
// reading or any other.
func (r *readings) unfinishedShards(of *experiments.Sweep, count int) ([]int, error) {
	shards := of.UnfinishedShards(count)
	for i := 0; r != nil && i < len(r.grids); i++ {
		sweep, err := r.grids[i].OpenWith(filepath.Join(r.dir, claims.GridName(i)), r.reuse)
		if err != nil {
			return nil, err
		}
		shards = append(shards, sweep.UnfinishedShards(count)...)
	}
	slices.Sort(shards)
	return slices.Compact(shards), nil
}

// describe adds the readings to the account of a dry run.
func (r *readings) describe(w io.Writer, c *config.Config, shard store.Shard) error {
	if r == nil {
		return nil
	}
	left, all := 0, 0
	for i, plan := range r.grids {
		sweep, err := plan.OpenWith(filepath.Join(r.dir, claims.GridName(i)), r.reuse)
		if err != nil {
			return err
		}
		left, all = left+sweep.Left(shard), all+plan.Config.Runs()+plan.Config.TuningRuns()
	}
	fmt.Fprintf(w, "readings: %d, with %d of %d further method runs to run\n", c.Readings(), left, all)
	return nil
}

// storedReadings returns the trials that a result folder holds under its readings.
// They count only if they come from the same build and inputs as the folder's own.
func storedReadings(dir string, m *store.Manifest) claims.Trials {
	return func(name string, grid config.Grid) (*table.Table, error) {
		stored, err := store.At(filepath.Join(dir, readingsDir, name), grid.Config, m).Read()
		if err != nil {
			return nil, failed(err)
		}
		if stored.Table.Count(table.Missing) > 0 {
			return nil, errReadingsMissing
		}
		return stored.Table, nil
	}
}

// addStandings judges a report's claims under every reading.
func addStandings(r *report.Report, trials claims.Trials) error {
	if len(r.Table.Config.Choices) == 0 {
		return nil
	}
	results, err := claims.JudgeReadings(r.Table.Config, r.Verdicts, trials)
	if err != nil {
		return err
	}
	return failed(r.SetClaims(results))
}

// addStoredStandings gives a report its standings, if an earlier run has stored all that they need.
func addStoredStandings(cmd *cobra.Command, r *report.Report, m *store.Manifest) error {
	if _, err := os.Stat(filepath.Join(r.Dir, readingsDir)); err != nil {
		return nil //nolint:nilerr // no readings were ever run
	}
	err := addStandings(r, storedReadings(r.Dir, m))
	if errors.Is(err, errReadingsMissing) {
		fmt.Fprintf(cmd.ErrOrStderr(), "note: the claims have no standings, as %v; cbirlab run --readings adds them\n", err)
		return nil
	}
	return err
}
