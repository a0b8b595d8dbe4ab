//go:build linux || darwin

// Command search times exact nearest-neighbour search against faiss's flat index,
// and prints a Markdown table.
//
//	go run ./bench/search -python PATH
//
// Both sides get one thread and the same .npy file of 200,000 normal vectors of 256
// values, and find the 10 nearest others to each of its first rows. A time is the
// least CPU time of three runs, from opening the file to the last answer; starting
// Python does not count. The two must find the same neighbours.
package main

import (
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/internal/kernel"
	"github.com/cbirlab/cbirlab/sim/dataset"
)

const top = 10

//go:embed faiss_search.py
var script string

// A job is what both sides are given. The script writes the file if it is not there.
type job struct {
	path    string
	ranker  retrieval.Ranker
	queries int
}

type outcome struct {
	Seconds    float64
	Neighbours [][]int
}

func main() {
	interpreter := flag.String("python", "python3", "a Python that has faiss")
	flag.Parse()
	log.SetFlags(0)
	if err := run(*interpreter); err != nil {
		log.Fatal(err)
	}
}

func run(interpreter string) error {
	dir, err := os.MkdirTemp("", "cbirlab-bench")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	fmt.Printf("Exact search among 200,000 × 256 on %s kernels, loading included.\n\n", kernel.Name())
	fmt.Println("| ranker | queries | cbirlab, ms | faiss, ms | faiss ÷ cbirlab |\n|---|--:|--:|--:|--:|")
	for _, ranker := range []retrieval.Ranker{retrieval.RankCosine, retrieval.RankL2} {
		for _, queries := range []int{1, 1000} {
			if err := (job{filepath.Join(dir, "vectors.npy"), ranker, queries}).compare(interpreter); err != nil {
				return err
			}
		}
	}
	return nil
}

func (j job) compare(interpreter string) error {
	theirs, err := j.faiss(interpreter)
	if err != nil {
		return err
	}
	var hits [][]retrieval.Hit
	seconds := math.Inf(1)
	for range 3 {
		start := cpuSeconds()
		if hits, err = j.cbirlab(); err != nil {
			return err
		}
		seconds = min(seconds, cpuSeconds()-start)
	}
	missed := 0
	for u := range hits {
		for _, hit := range hits[u] {
			if !slices.Contains(theirs.Neighbours[u], hit.Image) {
				missed++
			}
		}
	}
	if missed > j.queries*top/1000 { // faiss scores in float32, so a near tie may fall the other way
		return fmt.Errorf("faiss lacks %d of our %d neighbours", missed, j.queries*top)
	}
	fmt.Printf("| `%s` | %d | %.0f | %.0f | %.1f |\n", j.ranker, j.queries, 1000*seconds, 1000*theirs.Seconds, theirs.Seconds/seconds)
	return nil
}

func (j job) cbirlab() ([][]retrieval.Hit, error) {
	images, err := dataset.ReadImages(dataset.ImageFiles{Vectors: j.path, Map: true})
	if err != nil {
		return nil, err
	}
	index, err := retrieval.NewImageIndex(images.Corpus)
	if err != nil {
		return nil, err
	}
	model, err := retrieval.NewMMM(index, nil)
	if err != nil {
		return nil, err
	}
	searcher, err := model.Build(retrieval.SearchOptions{Ranker: j.ranker})
	if err != nil {
		return nil, err
	}
	queries := make([]retrieval.ImageQuery, j.queries)
	for u := range queries {
		queries[u].Image = u
	}
	return searcher.Search(queries, top)
}

func (j job) faiss(interpreter string) (o outcome, err error) {
	command := exec.Command(interpreter, "-c", script, j.path, string(j.ranker), strconv.Itoa(j.queries), strconv.Itoa(top))
	command.Env = append(os.Environ(), "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1")
	command.Stderr = os.Stderr
	answer, err := command.Output()
	if err != nil {
		return o, fmt.Errorf("%s needs faiss; name another with -python: %w", interpreter, err)
	}
	err = json.Unmarshal(answer, &o)
	return o, err
}

func cpuSeconds() float64 {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &now) // this clock always exists
	return time.Duration(now.Nano()).Seconds()
}
