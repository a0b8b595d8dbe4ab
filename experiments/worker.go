package experiments

import (
	"context"
	"fmt"
	"io"
	"math"
	"runtime/debug"
	"slices"

	"github.com/cbirlab/cbirlab/internal/table"
)

// worker runs methods one after another, and owns the processes of the outside ones.
type worker struct {
	plan     *Plan
	threads  int
	verbose  bool       // show a panic's stack and an outside program's messages
	outsides []*outside // by method
}

func (p *Plan) newWorker(threads int, histories []history, verbose bool) *worker {
	w := &worker{plan: p, threads: threads, verbose: verbose, outsides: make([]*outside, len(p.Config.Methods))}
	for i, m := range p.Config.Methods {
		if m.Program != nil {
			w.outsides[i] = &outside{spec: m.Program, parameters: m.Parameters, echo: io.Discard, history: &histories[i]}
			if verbose {
				w.outsides[i].echo = p.inputs.messages
			}
		}
	}
	return w
}

func (w *worker) close() {
	for _, o := range w.outsides {
		_ = o.stop(nil) // it returns the cause that it is given
	}
}

// run runs one method on the trial at a position of a batch. A failure is a
// result like any other.
func (w *worker) run(ctx context.Context, at settled, b *batch, position, method int) table.Run {
	t := &trial{ctx: ctx, seed: w.plan.Config.Seed, repeat: b.jobs[position].repeat, workers: w.threads,
		outside: w.outsides[method], answerLimit: at.answerLimit(), stages: &b.stages, position: position}
	scores, err := w.score(t, at, method)
	run := table.Run{State: table.Done, Seconds: t.spent.Seconds(), Scores: scores}
	if err != nil {
		run.State, run.Error = table.Failed, t.outside.stop(err).Error()
	}
	return run
}

func (w *worker) score(t *trial, at settled, method int) (_ []table.Score, err error) {
	defer func() {
		if cause := recover(); cause != nil && w.verbose {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		} else if cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	c := w.plan.Config
	scores, err := at.run(t, &c.Methods[method])
	if err != nil {
		return nil, err
	}
	stored := make([]table.Score, len(scores))
	for i, s := range scores {
		stored[i] = table.Score{Metric: int32(c.Study.Metric(s.metric)), Value: s.value}
		if stored[i].Metric < 0 || math.IsInf(s.value, 0) {
			return nil, fmt.Errorf("the study reported %s = %v", s.metric, s.value)
		}
		for axis, at := range s.at {
			stored[i].At[axis] = int32(at)
		}
	}
	slices.SortFunc(stored, table.CompareScores)
	return stored, nil
}

// Replay runs one method on one trial by itself, and stores nothing. Messages
// gets whatever an outside program writes to standard error.
func (p *Plan) Replay(ctx context.Context, point, method, repeat int) (table.Run, error) {
	at, threads, err := p.settleOne(point, repeat)
	if err != nil {
		return table.Run{}, err
	}
	w := p.newWorker(threads, make([]history, len(p.Config.Methods)), true)
	defer w.close()
	return w.run(ctx, at, &batch{jobs: []job{{point: point, repeat: repeat}}}, 0, method), ctx.Err()
}
