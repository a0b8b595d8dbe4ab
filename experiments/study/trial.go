package study

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/cbirlab/cbirlab/sim"
)

// Trial is what the roles may use while one method runs at one sweep point and
// repeat. Only the goroutine that runs the trial may call its methods or pass
// it to a [Stage].
type Trial struct {
	Context         context.Context // ends when the run is interrupted
	Repeat, Repeats int             // Repeat counts from 0
	Workers         int             // goroutines that the trial may keep busy

	// The runner sets these. Position is the place of the sweep point among those
	// that share the cache. Clock, if there is one, reads the processor time.
	Position int
	Clock    func() time.Duration

	cache      *Cache
	seed       uint64
	validation bool
	truth      any // the study's truth, for a reference method alone

	method cost
	open   *cost // the account that is being charged
	opened time.Duration
}

// NewTrial returns the only trial of a seed, with one worker.
func NewTrial(ctx context.Context, seed uint64, cache *Cache) *Trial {
	return &Trial{Context: ctx, Repeats: 1, Workers: 1, cache: cache, seed: seed}
}

// Stream returns a random source that depends on the seed, the repeat and the
// name alone. So every method and sweep point of a repeat meets the same draws.
func (t *Trial) Stream(name string) *rand.Rand { return t.stream(t.Repeat, name) }

// CommonStream is like Stream, but is the same in every repeat. The folds of a
// cross-validation come from it.
func (t *Trial) CommonStream(name string) *rand.Rand { return t.stream(-1, name) }

func (t *Trial) stream(repeat int, name string) *rand.Rand {
	if t.validation {
		name = "validation " + name
	}
	return sim.Stream(t.seed, repeat, name)
}

// Program is an outside program or Python function, with its parameters.
type Program interface {
	// Ask sends a request and decodes the answer. Both are structs with JSON tags.
	// It returns the processor time that the program spent on it.
	Ask(ctx context.Context, seed uint32, request, answer any) (time.Duration, error)
}

// Ask puts a request to a program. The program's own time is charged in place of
// the time that the transfer takes.
func (t *Trial) Ask(program Program, request, answer any) (err error) {
	var spent time.Duration
	t.account(nil, func() { spent, err = program.Ask(t.Context, t.Stream("outside").Uint32(), request, answer) })
	if t.open != nil {
		t.open.own += spent
	}
	return err
}
