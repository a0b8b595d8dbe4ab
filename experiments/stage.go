package experiments

import (
	"slices"
	"sync"
	"time"
)

// stages holds the results that the trials of one batch share. The trials of a
// batch have the same repeat and differ only in late data keys and model keys.
type stages struct {
	mu    sync.Mutex
	known map[string][]*staged
}

// staged is one result of a stage. The types of key and result are known only
// to the call of stage that stores and finds them.
type staged struct {
	key      any
	result   func() (any, error)
	cost     time.Duration
	lastUsed int
}

// stage returns compute's result, reusing an earlier one of the same name and
// key. The key must cover every late data key and model key that compute reads,
// and callers must not change the result.
//
// A new result displaces those of the same name that only earlier sweep points
// used, so memory does not grow with the sweep.
func stage[K comparable, T any](t *trial, name string, key K, compute func() (T, error)) (T, error) {
	s := t.stages
	s.mu.Lock()
	at := slices.IndexFunc(s.known[name], func(e *staged) bool { return e.key == any(key) })
	var entry *staged
	if at >= 0 {
		entry = s.known[name][at]
	} else {
		entry = &staged{key: key}
		entry.result = sync.OnceValues(func() (any, error) {
			start, borrowed := time.Now(), t.borrowed
			defer func() { entry.cost = time.Since(start) + t.borrowed - borrowed }()
			return compute()
		})
		if s.known == nil {
			s.known = map[string][]*staged{}
		}
		s.known[name] = append(slices.DeleteFunc(s.known[name], func(e *staged) bool { return e.lastUsed < t.position }), entry)
	}
	entry.lastUsed = max(entry.lastUsed, t.position)
	s.mu.Unlock()

	start := time.Now()
	result, err := entry.result()
	if at >= 0 {
		t.borrowed += max(0, entry.cost-time.Since(start))
	}
	value, _ := result.(T)
	return value, err
}
