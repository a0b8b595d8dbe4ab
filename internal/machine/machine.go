// Package machine says how much of this computer the process may use.
package machine

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strconv"
	"sync"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// CPUs returns the number of processors, or as many as Slurm has allocated.
func CPUs() int {
	for _, name := range []string{"SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"} {
		if n, err := strconv.Atoi(os.Getenv(name)); err == nil && n > 0 {
			return n
		}
	}
	return runtime.GOMAXPROCS(0)
}

// Memory returns the tightest limit, in bytes, among the computer's memory, the
// control group, the address space, Slurm's allocation and GOMEMLIMIT.
var Memory = sync.OnceValue(func() int64 {
	least := debug.SetMemoryLimit(-1)
	for _, limit := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup, addressSpace, slurmMemory} {
		if bytes, err := limit(); err == nil && bytes > 0 && bytes < uint64(least) {
			least = int64(bytes)
		}
	}
	return least
})

// Free returns what is left of Memory beside the data that the process holds.
// Once that seems to be much, it collects the garbage first.
func Free() int64 {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(heap)
	if heap[0].Value.Uint64() > uint64(Memory()/4) {
		runtime.GC()
		metrics.Read(heap)
	}
	return max(0, Memory()-int64(heap[0].Value.Uint64()))
}

// Require returns an error unless so many more bytes fit. Its text starts with
// "needs", so the caller puts the name of what needs them in front.
func Require(bytes float64) error {
	if bytes < float64(Memory()/16) { // spare the many small jobs a collection
		return nil
	}
	if free := float64(Free()); bytes > free {
		return fmt.Errorf("needs about %.2f GB of memory, and this process has %.2f GB left", bytes/1e9, free/1e9)
	}
	return nil
}

// slurmMemory returns the job's allocation, or 0. Slurm sets one of the two
// limits; the other is there only if it was inherited from the job that submitted
// this one. The larger of them never refuses work that fits.
func slurmMemory() (uint64, error) {
	number := func(name string) uint64 {
		n, _ := strconv.ParseUint(os.Getenv(name), 10, 32) // 0 if it is not set
		return n
	}
	cpus := cmp.Or(number("SLURM_CPUS_ON_NODE"), uint64(CPUs()))
	return max(number("SLURM_MEM_PER_NODE"), number("SLURM_MEM_PER_CPU")*cpus) << 20, nil
}

// ballast is never touched, so it costs no memory. It counts as live heap.
var ballast []byte //nolint:unused // see above

// PaceCollector sets up the garbage collector for a command. Small trials keep
// little alive and discard much, so by default it would run every few megabytes.
// Near the memory limit it works harder instead of letting the process be killed.
func PaceCollector() {
	ballast = make([]byte, 24<<20)
	// A larger heap takes time to fault in, which only a long run wins back.
	time.AfterFunc(3*time.Second, func() { ballast = make([]byte, 64<<20) })
	debug.SetMemoryLimit(Memory() - Memory()/5)
}

// ThreadsWithin returns how many of the workers a trial of that estimate may use in so much memory.
func ThreadsWithin(room, estimate float64, workers int) int {
	const threadsBytes = 256e6 // at most, for running a trial's restarts side by side
	if room < 1.5*estimate+min(threadsBytes, 5*estimate) {
		return 1
	}
	return workers
}
