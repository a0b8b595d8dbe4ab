//go:build linux || darwin

// Command files times the reading of ratings against pandas, and prints a Markdown
// table.
//
//	go run ./bench/files -python PATH
//
// Both sides turn a file of shuffled ratings into a sparse matrix with sorted ids.
// pandas is also timed parsing alone. A time is the least CPU time of five runs.
package main

import (
	_ "embed"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/cbirlab/cbirlab/sim/dataset"
)

//go:embed pandas_files.py
var script string

func main() {
	interpreter := flag.String("python", "python3", "a Python that has pandas, pyarrow and SciPy")
	count := flag.Int("ratings", 1_000_000, "ratings in each file")
	flag.Parse()
	log.SetFlags(0)
	fmt.Println("| format | ids | cbirlab, ms | pandas, ms | of which parsing | pandas ÷ cbirlab |\n|---|---|--:|--:|--:|--:|")
	for _, kind := range [][2]string{{"csv", "numbers"}, {"csv", "text"}, {"parquet", "numbers"}} {
		if err := compare(*interpreter, *count, kind[0], kind[1]); err != nil {
			log.Fatal(err)
		}
	}
}

func compare(interpreter string, count int, format, ids string) error {
	dir, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // it is temporary
	path := filepath.Join(dir, "ratings."+format)
	command := exec.Command(interpreter, "-c", script, path, strconv.Itoa(count), ids)
	command.Stderr = os.Stderr
	answer, err := command.Output()
	if err != nil {
		return fmt.Errorf("%s needs pandas, pyarrow and SciPy; name another with -python: %w", interpreter, err)
	}
	var parsing, theirs float64
	var found int
	if _, err := fmt.Sscan(string(answer), &parsing, &theirs, &found); err != nil {
		return err
	}
	ours := math.Inf(1)
	for range 5 {
		runtime.GC()
		start := cpuSeconds()
		ratings, err := dataset.ReadRatings(path, dataset.RatingsOptions{})
		if err != nil {
			return err
		}
		ours = min(ours, cpuSeconds()-start)
		if len(ratings.Cells.Value) != found {
			return fmt.Errorf("we found %d ratings, and pandas %d", len(ratings.Cells.Value), found)
		}
	}
	fmt.Printf("| %s | %s | %.0f | %.0f | %.0f | %.1f |\n", format, ids, 1000*ours, 1000*theirs, 1000*parsing, theirs/ours)
	return nil
}

func cpuSeconds() float64 {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &now) // this clock always exists
	return time.Duration(now.Nano()).Seconds()
}
