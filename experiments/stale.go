package experiments

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/program"
	"github.com/cbirlab/cbirlab/internal/store"
	"github.com/cbirlab/cbirlab/internal/table"
)

// recheckOneIn bounds the share of stored runs that are run again as a check.
const recheckOneIn = 10

// ErrRecheck marks a stored run of outside code that failed when it was run again.
var ErrRecheck = errors.New("outside code failed on a trial that it had answered before; its stored trials are kept, but cannot be trusted until it answers again. To start afresh, use another result folder")

// dropStale reads the folder, and sets aside the stored runs of any outside code
// that has changed in a way that its hash does not show.
func (s *Sweep) dropStale(ctx context.Context, o OpenOptions) (err error) {
	if s.Stored, err = s.Read(); err != nil {
		return err
	}
	s.plan.stamps = map[*program.Spec]store.Stamps{}
	for name, code := range s.Config.Programs() {
		s.plan.stamps[code.Spec] = s.Stamp(code)
		for { // a later revision may have stored runs too
			why, err := s.whyStale(ctx, name, code, o)
			if err != nil {
				return fmt.Errorf("%s: %s: %w", s.Config.Source, name, err)
			}
			if why == "" {
				break
			}
			fmt.Fprintf(s.plan.inputs.Messages, "%s: the stored runs of %s will be redone: %s\n", s.Config.Name, name, why)
			s.Revise(name)
			if s.Stored, err = s.Read(); err != nil {
				return err
			}
		}
	}
	return nil
}

// whyStale returns "" if the stored runs of the code still hold. A function tells
// what it has loaded, and a command may have read any file in its folder. But code
// can also read what we do not see, so some of its stored runs are run again.
func (s *Sweep) whyStale(ctx context.Context, name string, code *config.Program, o OpenOptions) (string, error) {
	loaded := s.Loaded(s.Stored, name, code)
	if code.Function != "" {
		switch changed, err := code.Changed(ctx, loaded); {
		case err != nil:
			return "", err
		case changed != "":
			return "the " + changed + " has changed", nil
		}
	}
	if o.TrustStored {
		return "", nil
	}
	before, shard, counts := s.plan.stamps[code.Spec], o.Shard, shows
	changed := before.Changed(loaded)
	if changed != nil { // every run that uses the code is in doubt, whatever its shard
		shard, counts = store.Shard{}, uses
	}
	jobs := s.recheckJobs(shard, func(point, runner int) bool { return counts(s.Config, point, runner, code) })
	why, err := s.recheck(ctx, jobs)
	if why != "" || err != nil || jobs == nil || changed == nil {
		return why, err
	}
	after := s.Stamp(code)
	for _, file := range changed {
		if after[file] == before[file] { // otherwise the program has just written it
			return "the file " + file + " in its folder has changed", nil
		}
	}
	return "", nil
}

// recheck runs stored jobs again, and returns "" if they give the same numbers.
func (s *Sweep) recheck(ctx context.Context, jobs []job) (string, error) {
	results := s.Stored.Table
	if len(jobs) == 0 {
		return "", nil
	}
	stored := make([]table.Run, len(jobs))
	for i, j := range jobs {
		run := &results.Runs(j.point, j.from)[j.repeat]
		stored[i], *run = *run, table.Run{}
	}
	if err := s.plan.execute(ctx, results, jobs, nil); err != nil {
		return "", err
	}
	why := ""
	for i, j := range jobs {
		run := &results.Runs(j.point, j.from)[j.repeat]
		if run.State != table.Done {
			return "", ErrRecheck
		}
		if !slices.EqualFunc(run.Scores, stored[i].Scores, sameScore) {
			why = "one of them now gives other numbers, so a file that it reads has changed, or it does not draw its random numbers from the seed"
		}
		*run = stored[i]
	}
	return why, nil
}

func sameScore(a, b table.Score) bool {
	return table.CompareScores(a, b) == 0 && (a.Value == b.Value || math.IsNaN(a.Value) && math.IsNaN(b.Value))
}

// recheckJobs picks stored runs of the shard among those that are wanted: one at each
// sweep point, or at points spread over the sweep if that would be too many.
func (s *Sweep) recheckJobs(shard store.Shard, wanted func(point, runner int) bool) []job {
	c, results := s.Config, s.Stored.Table
	chosen, stored := map[int]job{}, 0
	for _, j := range s.plan.share(table.New(c), shard) {
		for runner := j.from; runner < j.to; runner++ {
			_, first := c.Slot(j.point, runner)
			if !first || results.Runs(j.point, runner)[j.repeat].State != table.Done || !wanted(j.point, runner) {
				continue
			}
			stored++
			if known, ok := chosen[j.point]; !ok || runner < known.from { // a method, rather than a candidate of its tuning
				chosen[j.point] = job{point: j.point, repeat: j.repeat, from: runner, to: runner + 1, runs: 1}
			}
		}
	}
	var all, jobs []job
	for _, point := range s.plan.order {
		if j, ok := chosen[point]; ok {
			all = append(all, j)
		}
	}
	count := min(len(all), max(1, stored/recheckOneIn))
	for i := range count {
		jobs = append(jobs, all[(2*i+1)*len(all)/(2*count)])
	}
	return jobs
}

// shows reports whether a run shows if the code has changed. An outside method's run
// says nothing certain of a generator or a metric, and is checked for the method.
func shows(c *config.Config, point, runner int, code *config.Program) bool {
	own := c.Methods[c.MethodOf(runner)].Program
	return own == code || own == nil && uses(c, point, runner, code)
}

// uses reports whether a run calls the code.
func uses(c *config.Config, point, runner int, code *config.Program) bool {
	if c.Methods[c.MethodOf(runner)].Program == code {
		return true
	}
	if d := c.DatasetAt(point); d != nil && d.Program == code {
		return true
	}
	return slices.ContainsFunc(c.Scored, func(metric int) bool { return c.MetricPrograms[metric] == code })
}
