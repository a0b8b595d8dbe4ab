package study

import (
	"cmp"
	"context"
	"io"
	"sync"

	"github.com/cbirlab/cbirlab/internal/machine"
)

// Options says how to run. None of them changes a result.
type Options struct {
	Workers  int       // 0 means one for each CPU
	Messages io.Writer // for progress, notes and failed trials; nil discards them
}

// Inputs holds what has been read from users' files, so that a sweep reads each
// file once.
type Inputs struct {
	Context context.Context
	Options // with the defaults filled in

	// What Prepare may need to know of the run.
	Seed    uint64
	Repeats int
	Tuned   bool     // some method is tuned, so Resplit must work
	Metrics []string // the names of those that are scored
	// NamedMetrics is set if the config names them, and does not leave them to the study.
	NamedMetrics bool

	read sync.Map // by the key given to Load
}

// NewInputs returns inputs of which nothing has been read.
func NewInputs(ctx context.Context, o Options) *Inputs {
	return &Inputs{Context: ctx, Repeats: 1, Options: Options{Workers: cmp.Or(o.Workers, machine.CPUs()), Messages: cmp.Or(o.Messages, io.Discard)}}
}

// Load returns read's result, calling it once for each key. The key holds the
// path and every option that read uses.
func Load[K comparable, T any](in *Inputs, key K, read func() (T, error)) (T, error) {
	once, ok := in.read.Load(key)
	if !ok {
		once, _ = in.read.LoadOrStore(key, sync.OnceValues(read))
	}
	return once.(func() (T, error))()
}
