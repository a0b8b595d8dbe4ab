// Package parallel shares numbered tasks among goroutines.
package parallel

import (
	"sync"
	"sync/atomic"
)

// For calls do for each task from 0 to tasks-1, on at most workers goroutines,
// which are numbered from 0. It returns when every call has.
func For(workers, tasks int, do func(worker, task int)) {
	if min(workers, tasks) <= 1 {
		for task := range tasks {
			do(0, task)
		}
		return
	}
	var next atomic.Int64
	work := func(worker int) {
		for task := int(next.Add(1)) - 1; task < tasks; task = int(next.Add(1)) - 1 {
			do(worker, task)
		}
	}
	var group sync.WaitGroup
	for worker := 1; worker < min(workers, tasks); worker++ {
		group.Go(func() { work(worker) })
	}
	work(0)
	group.Wait()
}
