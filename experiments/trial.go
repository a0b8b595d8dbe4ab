package experiments

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/cbirlab/cbirlab/sim"
)

// trial is what a study may use while it runs one method at one sweep point and
// repeat.
type trial struct {
	ctx     context.Context
	seed    uint64
	repeat  int
	workers int // goroutines that this trial may keep busy

	outside     *outside // nil for a built-in method
	answerLimit int      // in bytes

	stages   *stages
	position int           // of the sweep point among those that share the stages
	borrowed time.Duration // cost of the stages that others computed for it
	spent    time.Duration // by the method, borrowed stages included
}

// stream returns the random source of the named stage.
func (t *trial) stream(name string) *rand.Rand { return sim.Stream(t.seed, t.repeat, name) }

// ask sends request to the trial's outside program and decodes its answer. Both
// are structs with JSON tags; the harness adds "id", "seed" and "parameters". The
// answer's numbers need a type that refuses null, which would otherwise pass as 0.
func (t *trial) ask(request, answer any) error {
	return t.outside.ask(t.ctx, t.stream("outside").Uint32(), t.answerLimit, request, answer)
}

// timed runs the method itself, as opposed to making its data or scoring it. A
// method pays in full for the stages that it shares with others.
func timed[T any](t *trial, run func() (T, error)) (T, error) {
	start, borrowed := time.Now(), t.borrowed
	answer, err := run()
	t.spent += time.Since(start) + t.borrowed - borrowed
	return answer, err
}
