package experiments

import (
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/cbirlab/cbirlab/internal/table"
)

// crowding keeps outside code within the memory. Nobody knows beforehand how much
// such code takes. So if the system kills a process of it, as it does when memory
// runs out, that run is tried again alone, and so are the method's later runs.
type crowding struct {
	workers  []*worker
	messages io.Writer

	// running is read-locked by every worker that uses its processes, and locked by
	// one that runs alone.
	running sync.RWMutex
	alone   sync.Map // has the name of each method that runs alone
}

// run calls try, which runs the named method on w.
func (c *crowding) run(ctx context.Context, w *worker, method string, try func() table.Run) table.Run {
	if _, alone := c.alone.Load(method); !alone {
		c.running.RLock()
		run := try()
		c.running.RUnlock()
		if !w.killed || len(c.workers) == 1 || ctx.Err() != nil {
			return run
		}
		if _, said := c.alone.LoadOrStore(method, true); !said {
			fmt.Fprintf(c.messages, "a process of %s was killed, probably for lack of memory; its trials now run one at a time\n", method)
		}
	}
	c.running.Lock()
	defer c.running.Unlock()
	for _, other := range c.workers {
		if other != w {
			other.close() // even an idle process holds memory
		}
	}
	return try()
}

// close ends the processes of a worker that has no more to do.
func (c *crowding) close(w *worker) {
	c.running.RLock()
	defer c.running.RUnlock()
	w.close()
}
