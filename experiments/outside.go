package experiments

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/program"
	"github.com/cbirlab/cbirlab/internal/store"
)

// patience is the number of timeouts after which a program that has never
// answered is not tried again in this run. Each further trial would only wait
// as long.
const patience = 3

// outside is one worker's process of some outside code. It starts with the first
// request, and again after a failure.
type outside struct {
	name     string // as in "method.mine"
	spec     *program.Spec
	terminal program.Terminal
	record   func(program.Loaded)
	stamps   store.Stamps // recorded with the first answer
	history  *history
	process  *program.Process
	asked    bool // by the current run
}

// history is what all workers have seen of some outside code.
type history struct{ answers, timeouts atomic.Int64 }

// histories holds a *history for each *program.Spec.
type histories struct{ sync.Map }

// call is outside code with the parameters of one run. It is a study.Program.
type call struct {
	*outside
	program.Call
}

// program returns the worker's process of p, or nil if p is nil.
func (w *worker) program(p *config.Program, limit int) study.Program {
	if p == nil {
		return nil
	}
	o := w.outside(p.Spec)
	metric, isMetric := strings.CutPrefix(o.name, "metric.")
	if !isMetric {
		metric = ""
	}
	return call{o, program.Call{Parameters: p.Parameters, Metric: metric, Limit: limit, Loaded: o.record}}
}

func (w *worker) outside(spec *program.Spec) *outside {
	if o := w.outsides[spec]; o != nil {
		return o
	}
	seen, _ := w.history.LoadOrStore(spec, new(history))
	o := &outside{spec: spec, stamps: w.plan.stamps[spec], history: seen.(*history)}
	if w.verbose {
		o.terminal = program.Terminal{Echo: w.plan.inputs.Messages, Keyboard: os.Stdin}
	}
	for name, code := range w.plan.Config.Programs() {
		if code.Spec == spec {
			o.name = name
			o.record = func(loaded program.Loaded) {
				if w.part != nil {
					w.part.AddLoaded(name, code, loaded)
				}
			}
		}
	}
	w.outsides[spec] = o
	return o
}

// generator returns the program that makes the data of a point, if one does.
func (w *worker) generator(point int) study.Program {
	if d := w.plan.Config.DatasetAt(point); d != nil {
		return w.program(d.Program, math.MaxInt)
	}
	return nil
}

func (o call) Ask(ctx context.Context, seed uint32, request, answer any) (spent time.Duration, err error) {
	if o.history.answers.Load() == 0 && o.history.timeouts.Load() >= patience {
		return 0, fmt.Errorf("not tried: the program has timed out %d times and never answered", patience)
	}
	if o.process == nil {
		if o.process, err = program.Start(ctx, o.spec, o.terminal); err != nil {
			return 0, err
		}
	}
	o.asked, o.Seed = true, seed
	spent, err = o.process.Ask(ctx, o.Call, request, answer)
	if err == nil {
		if o.history.answers.Add(1) == 1 && len(o.stamps) > 0 {
			o.record(o.stamps.Record())
		}
	} else if errors.Is(err, program.ErrTimeout) {
		o.history.timeouts.Add(1)
	}
	return spent, err
}

// explain ends the processes that a failed run has used, and adds what they wrote
// to standard error to its error.
func (w *worker) explain(err error) error {
	for _, p := range w.plan.Config.Programs() {
		if o := w.outsides[p.Spec]; o != nil && o.asked {
			o.asked = false
			if err != nil {
				err = o.stop(err)
			}
		}
	}
	return err
}

func (w *worker) close() {
	for _, o := range w.outsides {
		_ = o.stop(nil) // it returns the cause that it is given
	}
}

// stop ends the process, and adds what it wrote to standard error to cause.
func (o *outside) stop(cause error) error {
	if o.process == nil {
		return cause
	}
	stderr := o.process.Stop(cause == nil)
	o.process = nil
	if cause == nil || stderr == "" {
		return cause
	}
	return fmt.Errorf("%w\nits stderr:\n  %s", cause, strings.ReplaceAll(stderr, "\n", "\n  "))
}
