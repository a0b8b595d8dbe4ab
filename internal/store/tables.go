package store

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/cbirlab/cbirlab/internal/table"
)

// runTables are the files that hold each single run.
var runTables = []string{TrialsFile, LeftOutFile, TimingsFile, TunedFile}

// WriteTables saves every run of the table in dir: the scores, their left-out
// values, the timings and what tuning chose. It refuses to replace a trials.csv that has runs which
// the table lacks, since that file may be their last copy.
func WriteTables(dir string, t *table.Table) error {
	if t.FromTrials { // those files are its source
		return nil
	}
	if err := checkNothingLost(dir, t); err != nil {
		return err
	}
	return writeTables(dir, t, true)
}

func writeTables(dir string, t *table.Table, timings bool) error {
	var group errgroup.Group
	saveIf := func(wanted bool, name string, write func(io.Writer) error) {
		group.Go(func() error {
			if !wanted {
				return unlessAbsent(os.Remove(filepath.Join(dir, name)))
			}
			return Save(dir, name, write)
		})
	}
	saveIf(true, TrialsFile, t.WriteTrials)
	saveIf(t.HasLeftOut(), LeftOutFile, t.WriteLeftOut)
	saveIf(timings, TimingsFile, t.WriteTimings)
	// If only the records of tuning are lost, the file is the last word on its choices.
	if t.Shortfall() != "" || t.CandidatesDone() == t.Config.TuningRuns() {
		saveIf(t.CandidatesDone() > 0, TunedFile, t.WriteTuned)
	}
	return group.Wait()
}

func checkNothingLost(dir string, t *table.Table) error {
	if t.Shortfall() == "" {
		return nil
	}
	path := filepath.Join(dir, TrialsFile)
	if rows, err := countRows(path); err != nil || rows == 0 {
		return nil //nolint:nilerr // a file that is absent or cut short is not whole
	}
	before, err := table.ReadTrials(path, t.Config)
	if err != nil {
		return fmt.Errorf("some runs are missing, and %s is left as it is because it may have them: %w", TrialsFile, err)
	}
	lost := 0
	for point := range t.Config.Points() {
		for method := range t.Config.Methods {
			for repeat, run := range t.Runs(point, method) {
				if run.State != table.Done && before.Runs(point, method)[repeat].State == table.Done {
					lost++
				}
			}
		}
	}
	if lost > 0 {
		return fmt.Errorf("%s has %d method runs that %s/ lacks, so no table was replaced; cbirlab run redoes them, "+
			"or move %[3]s/ away to report from %s alone", path, lost, PartsDir, TrialsFile)
	}
	return nil
}

// countRows returns the number of lines below a table's header. Our tables end
// with a line break, so one that does not was cut, perhaps within a number.
func countRows(path string) (int, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close() //nolint:errcheck // only read
	var lines lineCounter
	if _, err := io.Copy(&lines, file); err != nil {
		return 0, err
	}
	if lines.last != '\n' {
		return 0, fmt.Errorf("%s, line %d: the file is cut short, since it does not end with a line break", path, lines.count+1)
	}
	return lines.count - 1, nil
}

type lineCounter struct {
	count int
	last  byte
}

func (c *lineCounter) Write(p []byte) (int, error) {
	c.count += bytes.Count(p, []byte{'\n'})
	if len(p) > 0 {
		c.last = p[len(p)-1]
	}
	return len(p), nil
}
