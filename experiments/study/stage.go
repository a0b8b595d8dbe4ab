package study

import (
	"errors"
	"slices"
	"sync"
)

// Stage is a computation whose result the methods and sweep points of one repeat
// share. Its whole input is the key of that result. Declare it as a variable of
// the package, so that its function can see nothing else:
//
//	var means = study.NewStage(func(t *study.Trial, x *algos.Sparse) ([]float32, error) { ... })
//
// A pointer in the input stands for the identity of what it points to. Callers
// must not change a result.
type Stage[I comparable, R any] struct {
	compute func(t *Trial, input I) (R, error)
}

// NewStage returns the stage that calls compute.
func NewStage[I comparable, R any](compute func(t *Trial, input I) (R, error)) *Stage[I, R] {
	return &Stage[I, R]{compute}
}

// Cache holds the results of the stages of one repeat. Its zero value is empty.
type Cache struct {
	mu      sync.Mutex
	results map[any]any // for each stage, its []*cached[I, R]; the types differ from stage to stage
}

type cached[I comparable, R any] struct {
	input      I
	validation bool // its random streams are those of a validation split
	lastUsed   int  // the position of the latest trial that asked for it

	once   sync.Once
	result R
	err    error
	cost   *cost
}

// errPanicked is what a stage gives to the trials that waited for one whose
// call of it panicked.
var errPanicked = errors.New("a stage that this method shares with another panicked")

// Get returns the stage's result for the input, and computes it unless a trial
// with the same cache has. A method is charged for each of its stages once,
// whoever computed it, so its time does not depend on what ran before it.
func (s *Stage[I, R]) Get(t *Trial, input I) (R, error) { return get(t, s, input, s.compute) }

// get is Get for the stage that the pointer id stands for.
func get[I comparable, R, ID any](t *Trial, id *ID, input I, compute func(*Trial, I) (R, error)) (R, error) {
	entry := find[I, R](t, id, input)
	entry.once.Do(func() {
		entry.err = errPanicked
		t.account(entry.cost, func() { entry.result, entry.err = compute(t, input) })
	})
	t.use(entry.cost)
	return entry.result, entry.err
}

// find returns the entry for the input. A new one displaces those that only
// earlier sweep points used, so memory does not grow with the sweep.
func find[I comparable, R, ID any](t *Trial, id *ID, input I) *cached[I, R] {
	c := t.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	entries, _ := c.results[id].([]*cached[I, R])
	for _, e := range entries {
		if e.input == input && e.validation == t.validation {
			e.lastUsed = max(e.lastUsed, t.Position)
			return e
		}
	}
	if c.results == nil {
		c.results = map[any]any{}
	}
	entry := &cached[I, R]{input: input, validation: t.validation, lastUsed: t.Position, cost: new(cost)}
	c.results[id] = append(slices.DeleteFunc(entries, func(e *cached[I, R]) bool { return e.lastUsed < t.Position }), entry)
	return entry
}
