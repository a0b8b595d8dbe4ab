package experiments

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/program"
	"github.com/cbirlab/cbirlab/internal/store"
	"github.com/cbirlab/cbirlab/internal/table"
)

// worker runs methods one after another, and owns the processes of outside code.
type worker struct {
	plan     *Plan
	pool     poolSize
	verbose  bool   // show a panic's stack and an outside program's messages
	saveIn   string // a folder for the answers, or ""
	outsides map[*program.Spec]*outside
	history  *histories
	killed   bool        // a process was killed from outside during the last run
	part     *store.Part // told what functions load; nil if nothing is stored

	clock func() time.Duration // nil until pin has been called

	metrics []study.MetricTask
	numbers []int // of those metrics in the config's study
}

func (p *Plan) newWorker(pool poolSize, history *histories, verbose bool) *worker {
	w := &worker{plan: p, pool: pool, verbose: verbose, history: history, outsides: map[*program.Spec]*outside{}}
	c := p.Config
	for _, metric := range c.Scored {
		if name := c.Study.Metrics[metric].Name; name != study.Seconds.Name {
			w.metrics = append(w.metrics, study.MetricTask{Name: name, Metric: metric, Program: w.program(c.MetricPrograms[metric], program.MaxAnswer)})
			w.numbers = append(w.numbers, metric)
		}
	}
	return w
}

// pin ties the worker to its goroutine's thread, whose clock then times the methods.
// The caller must call unpin on the same goroutine.
func (w *worker) pin() (unpin func()) {
	runtime.LockOSThread()
	w.clock = w.pool.clock()
	return runtime.UnlockOSThread
}

func (w *worker) trial(ctx context.Context, b *batch, position int) *study.Trial {
	t := study.NewTrial(ctx, w.plan.Config.Seed, &b.cache)
	t.Repeat, t.Repeats, t.Position = b.jobs[position].repeat, w.plan.Config.Repeats, position
	t.Workers, t.Clock = w.pool.threads, w.clock
	return t
}

// run runs a method, or a candidate of one, on the trial at a position of a batch.
// A failure is a result like any other.
func (w *worker) run(ctx context.Context, at study.Point, b *batch, position, runner int, validation bool) table.Run {
	t := w.trial(ctx, b, position)
	scores, err := w.score(t, at, b.jobs[position].point, runner, validation)
	run := table.Run{State: table.Done, Seconds: t.Spent().Seconds(), Scores: scores}
	w.killed = errors.Is(err, program.ErrKilled)
	if err = w.explain(err); err != nil {
		run.State, run.Error = table.Failed, err.Error()
	}
	return run
}

func (w *worker) score(t *study.Trial, at study.Point, point, runner int, validation bool) (_ []table.Score, err error) {
	defer func() {
		if cause := recover(); cause != nil && w.verbose {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		} else if cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	m := w.plan.Config.MethodAt(point, runner)
	task := &study.Task{Data: w.generator(point), Method: m.Base, Own: m.Own, Program: w.program(m.Program, answerLimit(&w.plan.needs[point])),
		Metrics: w.metrics, Validation: validation, SaveIn: w.saveIn}
	if task.Variant, err = w.plan.prepareVariant(point, &m); err != nil {
		return nil, err
	}
	byMetric, err := at.Run(t, task)
	if err != nil {
		return nil, err
	}
	stored := make([]table.Score, 0, int(w.plan.needs[point].Scores))
	for i, scores := range byMetric {
		for _, s := range scores {
			if validation {
				s.LeftOut = nil // choosing a candidate needs no interval
			}
			if s.LeftOut != nil && len(s.LeftOut) != study.Groups {
				return nil, fmt.Errorf("%s gave %d left-out values; want %d or none", w.metrics[i].Name, len(s.LeftOut), study.Groups)
			}
			stored = append(stored, table.Score{Metric: int32(w.numbers[i]), At: [study.MaxAxes]int32{int32(s.At[0]), int32(s.At[1])}, Value: s.Value, LeftOut: s.LeftOut})
		}
	}
	slices.SortFunc(stored, table.CompareScores)
	for i, s := range stored {
		if i > 0 && table.CompareScores(stored[i-1], s) == 0 {
			return nil, fmt.Errorf("%s gave two scores at the same position", w.plan.Config.Study.Metrics[s.Metric].Name)
		}
	}
	if len(stored) == 0 {
		return nil, fmt.Errorf("none of the metrics (%s) applies to this answer and this data", strings.Join(w.plan.inputs.Metrics, ", "))
	}
	return stored, nil
}
