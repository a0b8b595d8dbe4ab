package algos

import (
	"sync"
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
	s.f32.reset()
	s.f64.reset()
	s.i32.reset()
	scratchPool.Put(s)
}

// A recycler cuts slices from one buffer, which grows between fits to suit them.
type recycler[T any] struct {
	buffer []T
	used   int
}

// maxRecycled bounds the buffer. A fit that needs more is long enough not to
// notice its allocations.
const maxRecycled = 1 << 22

// take returns n zeros.
func (r *recycler[T]) take(n int) []T {
	from, to := r.used, r.used+(n+15)&^15 // whole cache lines
	if to <= maxRecycled {
		r.used = to
	}
	if to > len(r.buffer) {
		return make([]T, n)
	}
	clear(r.buffer[from : from+n])
	return r.buffer[from : from+n : from+n]
}

func (r *recycler[T]) reset() {
	if r.used > len(r.buffer) {
		r.buffer = make([]T, min(r.used+r.used/4, maxRecycled))
	}
	r.used = 0
}
