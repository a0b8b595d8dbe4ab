package ratings

import (
	"cmp"
	"io"
	"path/filepath"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/internal/replace"
	"github.com/cbirlab/cbirlab/sim/dataset"
)

// ids returns an empty table with the ids and the scale of the split.
func (truth *Truth) ids() dataset.Ratings {
	if truth.scale != nil {
		return *truth.scale
	}
	users, cells := truth.Size()
	return dataset.Ratings{Users: dataset.NumberedIDs("u", users), Items: dataset.NumberedIDs("i", cells), Range: [2]float64{0, 1}}
}

// Write writes what a method receives as ratings.csv, and what scores it:
// held-out.csv, or else complete.csv. The true clusters go to clusters.csv.
func (s Split) Write(dir string) error {
	table := s.Truth.ids()
	write := func(name string, cells *algos.Sparse) error {
		table.Cells = cells
		return replace.File(filepath.Join(dir, name), table.Write)
	}
	err := write("ratings.csv", s.Observed)
	if s.Truth.Complete == nil {
		err = cmp.Or(err, write("held-out.csv", s.Truth.Hidden()))
	} else {
		err = cmp.Or(err, write("complete.csv", algos.Observed(s.Truth.Complete)))
	}
	if err != nil || s.Truth.Labels == nil {
		return err
	}
	return replace.File(filepath.Join(dir, "clusters.csv"), func(w io.Writer) error { return table.WriteClusters(w, s.Truth.Labels) })
}
