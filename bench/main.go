//go:build linux || darwin

// Command bench times cbirlab against other tools on the same work, and prints a
// Markdown table for each comparison. Run it from the root of the repository:
//
//	go run ./bench [-python PATH] [-shape REGEXP] [NAME...]
//
// The names are functions, kmeans, ranking, search and files; with none it makes
// all five comparisons. Every side gets one thread, and a time is CPU time.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/cbirlab/cbirlab/internal/kernel"
)

// A bench is what the comparisons share.
type bench struct {
	dir    string // a temporary folder
	peers  *peers
	shapes *regexp.Regexp // chooses the shapes for k-means
}

// The functions come first, because Linux counts this process's peak memory towards
// that of the commands which it starts.
var (
	names       = []string{"functions", "kmeans", "ranking", "search", "files"}
	comparisons = map[string]func(*bench) error{
		"functions": (*bench).functions,
		"kmeans":    (*bench).kMeans,
		"ranking":   (*bench).ranking,
		"search":    (*bench).search,
		"files":     (*bench).files,
	}
)

func main() {
	python := flag.String("python", "python3", "a Python that has scikit-learn, faiss, pandas and pyarrow")
	shapes := flag.String("shape", "", "the shapes for kmeans, as a regular expression such as '750x180.*uniform'")
	flag.Parse()
	log.SetFlags(0)
	if err := run(*python, *shapes, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(python, shapes string, chosen []string) (err error) {
	for _, name := range chosen {
		if comparisons[name] == nil {
			return fmt.Errorf("there is no comparison %q; the names are %s, and flags go before them", name, strings.Join(names, ", "))
		}
	}
	b := new(bench)
	if b.shapes, err = regexp.Compile(shapes); err != nil {
		return err
	}
	if b.dir, err = os.MkdirTemp("", "cbirlab-bench"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	if b.peers, err = startPeers(python); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.peers.stop()) }()
	fmt.Printf("%s on %s kernels; %s.\n", runtime.Version(), kernel.Name(), b.peers.Versions)
	for _, name := range names {
		if len(chosen) == 0 || slices.Contains(chosen, name) {
			fmt.Printf("\n## %s\n\n", name)
			if err := comparisons[name](b); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return nil
}

// leastTime returns the least CPU time, in seconds, of some runs of the work.
func leastTime(runs int, work func() error) (float64, error) {
	runtime.GC() // so that earlier work is not charged to this
	least := math.Inf(1)
	for range runs {
		start := cpuSeconds()
		if err := work(); err != nil {
			return 0, err
		}
		least = min(least, cpuSeconds()-start)
	}
	return least, nil
}

func cpuSeconds() float64 {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &now) // this clock always exists
	return time.Duration(now.Nano()).Seconds()
}
