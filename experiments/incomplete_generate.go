package experiments

import (
	"io"
	"path/filepath"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/internal/replace"
	"github.com/cbirlab/cbirlab/sim/dataset"
)

// generateIncomplete writes what a method receives as ratings.csv, and what
// scores it: held-out.csv, or else complete.csv and the true clusters.csv.
func generateIncomplete(t *trial, s *incompleteSettings, dir string) error {
	p, err := s.data.profiles(t)
	if err != nil {
		return err
	}
	table := dataset.Ratings{Users: dataset.NumberedIDs("u", s.data.users), Items: dataset.NumberedIDs("i", s.data.cells), Range: [2]float64{0, 1}}
	if s.data.ratings != nil {
		table = *s.data.ratings
	}
	write := func(name string, cells *algos.Sparse) error {
		table.Cells = cells
		return replace.File(filepath.Join(dir, name), table.Write)
	}
	if err := write("ratings.csv", p.observed); err != nil {
		return err
	}
	if p.truth == nil {
		return write("held-out.csv", p.hidden())
	}
	if err := write("complete.csv", algos.Observed(p.truth.Cells)); err != nil {
		return err
	}
	return replace.File(filepath.Join(dir, "clusters.csv"), func(w io.Writer) error { return table.WriteClusters(w, p.truth.Labels) })
}
