//go:build linux || darwin

// Command ranking times the ranking of all items for every user against NumPy,
// and prints a Markdown table.
//
//	go run ./bench/ranking -python PATH
//
// The data has the shape of MovieLens 1M. Both sides get the same factors and
// rated items and one thread. They multiply the factors, pass over what each user
// has rated, and put the best items in order. A time is the least CPU time of
// five runs, and NumPy runs at the best of three block sizes. The two must find
// equally good items.
package main

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"time"

	"golang.org/x/sys/unix"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/ranking"
	"github.com/cbirlab/cbirlab/internal/kernel"
)

const users, items, ratedEach = 6040, 3706, 166

//go:embed numpy_ranking.py
var script string

// A job is what both sides are given.
type job struct {
	rank, top int
	p, q      []float32 // the factors of users and of items
	rated     *algos.Sparse
}

// An outcome has the CPU time, and the sum of the scores of the chosen items.
type outcome struct{ seconds, total float64 }

func main() {
	interpreter := flag.String("python", "python3", "a Python that has NumPy")
	flag.Parse()
	log.SetFlags(0)
	fmt.Printf("Ranking %d items for %d users, on %s kernels.\n\n", items, users, kernel.Name())
	fmt.Println("| factors | top | cbirlab, ms | NumPy, ms | NumPy ÷ cbirlab |\n|--:|--:|--:|--:|--:|")
	for _, size := range [][2]int{{16, 10}, {64, 10}, {64, 100}} {
		if err := newJob(size[0], size[1]).compare(*interpreter); err != nil {
			log.Fatal(err)
		}
	}
}

func newJob(rank, top int) job {
	rng := rand.New(rand.NewPCG(1, 2))
	factors := func(n int) []float32 {
		x := make([]float32, n*rank)
		for i := range x {
			x[i] = float32(rng.NormFloat64())
		}
		return x
	}
	rated := &algos.Sparse{Rows: users, Cols: items, Start: []int{0}, Value: make([]float32, users*ratedEach)}
	for range users {
		const gap = items / ratedEach
		for i := range ratedEach {
			rated.Index = append(rated.Index, int32(i*gap+rng.IntN(gap)))
		}
		rated.Start = append(rated.Start, len(rated.Index))
	}
	return job{rank, top, factors(users), factors(items), rated}
}

func (j job) compare(interpreter string) error {
	theirs, err := j.numpy(interpreter)
	if err != nil {
		return err
	}
	ours, err := j.cbirlab()
	if err != nil {
		return err
	}
	if math.Abs(ours.total/theirs.total-1) > 1e-6 {
		return fmt.Errorf("our items score %v in all, and NumPy's %v", ours.total, theirs.total)
	}
	fmt.Printf("| %d | %d | %.0f | %.0f | %.1f |\n", j.rank, j.top, 1000*ours.seconds, 1000*theirs.seconds, theirs.seconds/ours.seconds)
	return nil
}

func (j job) cbirlab() (outcome, error) {
	everyone := make([]int32, users)
	for u := range everyone {
		everyone[u] = int32(u)
	}
	o, lists := outcome{seconds: math.Inf(1)}, make([]int32, users*j.top)
	for range 5 {
		start := cpuSeconds()
		panels := kernel.Pack(make([]float32, kernel.Pad(items)*j.rank), j.q, j.rank)
		score := func(out []float32, stride int, block []int32) error {
			kernel.Product(out, stride, j.p, block, panels)
			return nil
		}
		keep := func(user int32, list []int32) { copy(lists[int(user)*j.top:], list) }
		if err := ranking.Recommend(score, j.rated, everyone, j.top, 1, keep); err != nil {
			return o, err
		}
		o.seconds = min(o.seconds, cpuSeconds()-start)
	}
	for at, item := range lists {
		dot, _, _ := kernel.Moments(j.p[at/j.top*j.rank:][:j.rank], j.q[int(item)*j.rank:])
		o.total += dot
	}
	return o, nil
}

func (j job) numpy(interpreter string) (o outcome, err error) {
	var input bytes.Buffer
	for _, array := range []any{[]int32{users, items, ratedEach, int32(j.rank), int32(j.top)}, j.p, j.q, j.rated.Index} {
		if err := binary.Write(&input, binary.LittleEndian, array); err != nil {
			return o, err
		}
	}
	command := exec.Command(interpreter, "-c", script)
	command.Env = append(os.Environ(), "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1")
	command.Stdin, command.Stderr = &input, os.Stderr
	answer, err := command.Output()
	if err != nil {
		return o, fmt.Errorf("%s needs NumPy; name another with -python: %w", interpreter, err)
	}
	_, err = fmt.Sscan(string(answer), &o.seconds, &o.total)
	return o, err
}

func cpuSeconds() float64 {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &now) // this clock always exists
	return time.Duration(now.Nano()).Seconds()
}
