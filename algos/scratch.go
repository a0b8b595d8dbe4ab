package algos

import (
	"sync"
	"sync/atomic"
)

// scratch lends one fit its working memory. A sweep makes thousands of small
// fits, and would otherwise spend much of its time in the garbage collector.
type scratch struct {
	f32 recycler[float32]
	f64 recycler[float64]
	i32 recycler[int32]
}

var scratchPool = sync.Pool{New: func() any { return new(scratch) }}

func borrowScratch() *scratch { return scratchPool.Get().(*scratch) }

// release ends the life of every slice taken from s.
func (s *scratch) release() {
	s.f32.used, s.f64.used, s.i32.used = 0, 0, 0
	scratchPool.Put(s)
}

// A recycler cuts slices from one buffer, which it grows to suit its last use.
type recycler[T any] struct {
	buffer []T
	used   int
}

// take returns n zeros. Large slices are not worth keeping.
func (r *recycler[T]) take(n int) []T {
	const largest = 1 << 22
	from, to := r.used, r.used+(n+15)&^15 // whole cache lines
	if to > largest {
		return make([]T, n)
	}
	if r.used = to; to > len(r.buffer) {
		r.buffer = make([]T, min(2*to, largest))
		return r.buffer[from : from+n : from+n]
	}
	clear(r.buffer[from : from+n])
	return r.buffer[from : from+n : from+n]
}

// inParallel calls do for each task, on at most workers goroutines numbered from 0.
func inParallel(workers, tasks int, do func(worker, task int)) {
	if min(workers, tasks) <= 1 {
		for task := range tasks {
			do(0, task)
		}
		return
	}
	var next atomic.Int64
	var group sync.WaitGroup
	for worker := range min(workers, tasks) {
		group.Go(func() {
			for task := int(next.Add(1)) - 1; task < tasks; task = int(next.Add(1)) - 1 {
				do(worker, task)
			}
		})
	}
	group.Wait()
}
