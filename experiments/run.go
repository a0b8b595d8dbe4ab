package experiments

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"al.essio.dev/pkg/shellescape"
	"golang.org/x/sync/errgroup"

	"github.com/cbirlab/cbirlab/internal/progress"
	"github.com/cbirlab/cbirlab/internal/store"
	"github.com/cbirlab/cbirlab/internal/table"
)

const (
	// stopWait is how long an interrupted run waits for the methods under way.
	stopWait = time.Second
	// failuresShown is the number of failures of one method that are printed.
	failuresShown = 3
)

// Run runs every trial afresh and stores nothing. A trial that fails is
// reported to Messages and marked in the table; it is not an error.
func (p *Plan) Run(ctx context.Context) (*Results, error) {
	t := table.New(p.Config)
	return t, p.execute(ctx, t, p.share(t, store.Shard{}), nil)
}

// execution is one pass of the workers over some jobs.
type execution struct {
	plan     *Plan
	queue    queue
	crowding crowding
	part     *store.Part // nil if nothing is stored

	mu        sync.Mutex
	meter     *progress.Meter
	table     *table.Table
	failures  []int // by method
	lastError string
	abandoned bool // the caller has the table back
	pending   map[tuning]*pending
}

// tuning names one tuned method in one trial.
type tuning struct{ point, method, repeat int }

// pending counts the candidates of a tuning that have yet to finish.
type pending struct {
	left int
	done chan struct{} // closed by the last one
}

func (p *Plan) execute(ctx context.Context, t *table.Table, jobs []job, part *store.Part) error {
	size, err := p.sizePool(jobs)
	if err != nil {
		return err
	}
	e := &execution{plan: p, queue: queue{family: p.family, fresh: jobs}, part: part, table: t, pending: map[tuning]*pending{},
		meter: progress.Start(p.inputs.Messages, p.Config.Name, countRuns(jobs)), failures: make([]int, len(p.Config.Methods))}
	defer e.abandon()
	for _, j := range jobs {
		if c := p.Config; j.from >= len(c.Methods) {
			key := tuning{j.point, c.MethodOf(j.from), j.repeat}
			if e.pending[key] == nil {
				e.pending[key] = &pending{done: make(chan struct{})}
			}
			e.pending[key].left++
		}
	}

	seen := new(histories)
	group, working := errgroup.WithContext(ctx)
	e.crowding.messages = e.meter
	for range size.trials {
		e.crowding.workers = append(e.crowding.workers, p.newWorker(size, seen, false))
	}
	for _, w := range e.crowding.workers {
		group.Go(func() error { return e.work(working, w) })
	}
	done := make(chan error, 1)
	go func() { done <- group.Wait() }()
	select {
	case err = <-done:
	case <-ctx.Done():
		select {
		case err = <-done:
		case <-time.After(stopWait): // a built-in method cannot be stopped midway
			err = ctx.Err()
		}
	}
	return err
}

func countRuns(jobs []job) (runs int) {
	for _, j := range jobs {
		runs += j.runs
	}
	return runs
}

func (e *execution) abandon() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.abandoned = true
	e.meter.Stop()
}

func (e *execution) work(ctx context.Context, w *worker) error {
	defer w.pin()()
	defer e.crowding.close(w)
	w.part = e.part
	for b, position := e.queue.next(nil); b != nil; b, position = e.queue.next(b) {
		j := b.jobs[position]
		at, err := e.plan.prepare(j.point)
		if err != nil {
			return err
		}
		for runner := j.from; runner < j.to; runner++ {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			if !isDue(e.table, j, runner) {
				continue
			}
			var run table.Run
			if keysOf, err := e.awaitTuning(ctx, j, runner); err != nil {
				run = table.Run{State: table.Failed, Error: err.Error()}
			} else {
				c := e.plan.Config
				run = e.crowding.run(ctx, w, c.Methods[c.MethodOf(runner)].Name, func() table.Run {
					return w.run(ctx, at, b, position, keysOf, runner >= len(c.Methods))
				})
			}
			if run.State == table.Failed && ctx.Err() != nil {
				return ctx.Err() // cut short, which is no fault of the method
			}
			if err := e.finish(j, runner, run); err != nil {
				return err
			}
		}
	}
	return nil
}

// awaitTuning returns the runner whose keys to use: for a tuned method, its best
// candidate. The queue hands out candidates first, so other workers have any that
// are unfinished.
func (e *execution) awaitTuning(ctx context.Context, j job, runner int) (int, error) {
	c := e.plan.Config
	if runner >= len(c.Methods) || c.Methods[runner].Tuning == nil {
		return runner, nil
	}
	if candidates := e.pending[tuning{j.point, runner, j.repeat}]; candidates != nil {
		select {
		case <-candidates.done:
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
	choice, err := e.table.Tuned(j.point, runner, j.repeat)
	return choice.Runner, err
}

func (e *execution) finish(j job, runner int, run table.Run) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.abandoned {
		return nil
	}
	e.table.Runs(j.point, runner)[j.repeat] = run
	method, why := e.plan.Config.MethodOf(runner), run.Error
	if method != runner {
		why = "tuning at " + e.plan.Config.CandidateName(runner) + ": " + why
		candidates := e.pending[tuning{j.point, method, j.repeat}]
		candidates.left--
		if candidates.left == 0 {
			close(candidates.done)
		}
	}
	if run.State == table.Failed {
		e.reportFailure(j, method, why)
	}
	e.meter.Add(1)
	if e.part == nil {
		return nil
	}
	return e.part.Add(j.point, runner, j.repeat, &run)
}

func (e *execution) reportFailure(j job, method int, why string) {
	c := e.plan.Config
	name := c.Methods[method].Name
	e.failures[method]++
	if e.failures[method] == failuresShown+1 {
		fmt.Fprintf(e.meter, "further failures of %s are not printed\n", name)
	} else if e.failures[method] <= failuresShown {
		if why == e.lastError {
			why = "the same error again"
		} else {
			e.lastError = why
		}
		replay := []string{"cbirlab", "replay", c.Source}
		for _, set := range c.Sets {
			replay = append(replay, "--set", set)
		}
		fmt.Fprintf(e.meter, "%s failed on %s, repeat %d: %s\n  to replay it: %s --point %d --repeat %d\n",
			name, e.plan.describe(j.point), j.repeat, strings.ReplaceAll(why, "\n", "\n  "),
			shellescape.QuoteCommand(append(replay, "--method", name)), j.point, j.repeat)
	}
}
