package experiments

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"github.com/cbirlab/cbirlab/internal/program"
)

// patience is the number of timeouts after which a program that has never
// answered is not tried again in this run. Each further trial would only wait
// as long.
const patience = 3

// outside is one worker's process of one outside method. It starts with the
// first request, and again after a failure.
type outside struct {
	spec       *program.Spec
	parameters []byte
	echo       io.Writer
	history    *history
	process    *program.Process
}

// history is what all workers have seen of one outside method.
type history struct{ answers, timeouts atomic.Int64 }

func (o *outside) ask(ctx context.Context, seed uint32, limit int, request, answer any) (err error) {
	if o.history.answers.Load() == 0 && o.history.timeouts.Load() >= patience {
		return fmt.Errorf("not tried: the program has timed out %d times and never answered", patience)
	}
	if o.process == nil {
		if o.process, err = program.Start(o.spec, o.echo); err != nil {
			return err
		}
	}
	if _, err = o.process.Ask(ctx, program.Call{Seed: seed, Parameters: o.parameters, Limit: limit}, request, answer); err == nil {
		o.history.answers.Add(1)
	} else if errors.Is(err, program.ErrTimeout) {
		o.history.timeouts.Add(1)
	}
	return err
}

// stop ends the process, and adds what it wrote to standard error to cause.
func (o *outside) stop(cause error) error {
	if o == nil || o.process == nil {
		return cause
	}
	stderr := o.process.Stop(cause == nil)
	if o.process = nil; cause == nil || stderr == "" {
		return cause
	}
	return fmt.Errorf("%w\nits stderr:\n  %s", cause, strings.ReplaceAll(stderr, "\n", "\n  "))
}
