package experiments

import (
	"context"
	"io"
	"sync"
)

// inputs holds what has been read from users' files, so that a sweep reads each
// file once.
type inputs struct {
	ctx      context.Context
	messages io.Writer // for progress, and for saying what was read
	workers  int

	read sync.Map // by the key given to load
}

// load returns read's result, calling it once for each key. The key holds the
// path and every option that read uses.
func load[K comparable, T any](in *inputs, key K, read func() (T, error)) (T, error) {
	once, ok := in.read.Load(key)
	if !ok {
		once, _ = in.read.LoadOrStore(key, sync.OnceValues(read))
	}
	return once.(func() (T, error))()
}
