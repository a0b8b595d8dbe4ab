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
func (p *Plan) Run(ctx context.Context) (*table.Table, error) {
	t := table.New(p.Config)
	return t, p.execute(ctx, t, p.share(t, store.Shard{}), nil)
}

// execution is one pass of the workers over some jobs.
type execution struct {
	plan  *Plan
	queue queue
	part  *store.Part // nil if nothing is stored

	mu        sync.Mutex
	meter     *progress.Meter
	table     *table.Table
	failures  []int // by method
	lastError string
	abandoned bool // the caller has the table back
}

func (p *Plan) execute(ctx context.Context, t *table.Table, jobs []job, part *store.Part) error {
	crew, err := p.crew(jobs)
	if err != nil {
		return err
	}
	e := &execution{plan: p, queue: queue{family: p.family, fresh: jobs}, part: part, table: t,
		meter: progress.Start(p.inputs.messages, p.Config.Name, countRuns(jobs)), failures: make([]int, len(p.Config.Methods))}
	defer e.abandon()

	histories := make([]history, len(p.Config.Methods))
	group, working := errgroup.WithContext(ctx)
	for range crew.trials {
		group.Go(func() error { return e.work(working, p.newWorker(crew.threads, histories, false)) })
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
	defer w.close()
	c := e.plan.Config
	for b, position := e.queue.next(nil); b != nil; b, position = e.queue.next(b) {
		j := b.jobs[position]
		at, err := e.plan.study.settle(c.At(j.point), e.plan.inputs)
		if err != nil {
			return err
		}
		for method := range c.Methods {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			if e.table.Runs(j.point, method)[j.repeat].State == table.Done {
				continue
			}
			run := w.run(ctx, at, b, position, method)
			if run.State == table.Failed && ctx.Err() != nil {
				return ctx.Err() // cut short, which is no fault of the method
			}
			if err := e.finish(j, method, run); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *execution) finish(j job, method int, run table.Run) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.abandoned {
		return nil
	}
	e.table.Runs(j.point, method)[j.repeat] = run
	if run.State == table.Failed {
		e.reportFailure(j, method, run.Error)
	}
	e.meter.Add(1)
	if e.part == nil {
		return nil
	}
	return e.part.Add(j.point, method, j.repeat, &run)
}

func (e *execution) reportFailure(j job, method int, why string) {
	c := e.plan.Config
	name := c.Methods[method].Name
	if e.failures[method]++; e.failures[method] == failuresShown+1 {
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
