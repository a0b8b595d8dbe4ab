//go:build linux || darwin

package main

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/cbirlab/cbirlab/sim/dataset"
)

// files times the reading of ratings against pandas. Both sides turn a file of a
// million shuffled ratings into a sparse matrix with sorted ids.
func (b *bench) files() error {
	fmt.Println("| format | ids | cbirlab, ms | pandas, ms | of which parsing | pandas ÷ cbirlab |\n|---|---|--:|--:|--:|--:|")
	return cmp.Or(b.compareReading("csv", "numbers"), b.compareReading("csv", "text"), b.compareReading("parquet", "numbers"))
}

func (b *bench) compareReading(format, ids string) error {
	path := filepath.Join(b.dir, "ratings."+format)
	var pandas struct {
		Seconds, Parsing float64
		Ratings          int
	}
	if err := b.peers.call(&pandas, "files", path, ids); err != nil {
		return err
	}
	seconds, err := leastTime(5, func() error {
		ratings, err := dataset.ReadRatings(path, dataset.RatingsOptions{})
		if err == nil && len(ratings.Cells.Value) != pandas.Ratings {
			return fmt.Errorf("we found %d ratings, and pandas %d", len(ratings.Cells.Value), pandas.Ratings)
		}
		return err
	})
	if err != nil {
		return err
	}
	fmt.Printf("| %s | %s | %.0f | %.0f | %.0f | %.1f |\n", format, ids, 1000*seconds, 1000*pandas.Seconds, 1000*pandas.Parsing, pandas.Seconds/seconds)
	return nil
}
