package ratings

import (
	"sync"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/sim"
)

// Split is data divided into what a method may see and what scores it.
type Split struct {
	Observed *algos.Sparse
	Truth    *Truth
}

// splitInput is all that a split depends on. Sweep points that differ in these
// share the draws behind noise and holes.
type splitInput struct {
	data    *Data
	sigma   float64
	hide    sim.HideOptions
	holdout float64
}

var splitStage = study.NewStage(func(t *study.Trial, in splitInput) (Split, error) {
	d := in.data
	if d.Complete != nil {
		observed, err := sim.Hide(sim.Noisy(d.Complete, in.sigma, t.Stream("noise")), in.hide, t.Stream("holes"))
		return Split{observed, &Truth{Data: d, Hidden: sync.OnceValue(func() *algos.Sparse { return holesOf(observed, d.Complete) })}}, err
	}
	// Cells are held out before the rest is thinned, so that every missing factor is
	// scored on the same cells.
	observed, held, err := sim.Split(d.Cells, in.holdout, t.Stream("holdout"))
	if err == nil && in.hide.Missing > 0 {
		observed, _, err = sim.Split(observed, in.hide.Missing, t.Stream("holes"))
	}
	return Split{observed, &Truth{Data: d, Hidden: func() *algos.Sparse { return held }}}, err
})

// Split hides cells of simulated users, or holds out ratings.
func (s *Settings) Split(t *study.Trial, d *Data) (Split, error) {
	if s.Generator != study.OwnData {
		if _, err := checkStage.Get(t, d); err != nil {
			return Split{}, err
		}
	}
	return splitStage.Get(t, splitInput{d, s.Sigma, s.hiding(d.Complete != nil), s.Holdout})
}

var asDataStage = study.NewStage(func(_ *study.Trial, observed *algos.Sparse) (*Data, error) { return &Data{Cells: observed}, nil })

// Resplit holds out some of the cells that a method may see, for tuning.
func (s *Settings) Resplit(t *study.Trial, observed *algos.Sparse) (Split, error) {
	d, _ := asDataStage.Get(t, observed)
	return splitStage.Get(t, splitInput{data: d, holdout: s.Holdout})
}

// holesOf returns the cells of complete that x lacks.
func holesOf(x *algos.Sparse, complete *algos.Matrix) *algos.Sparse {
	count := len(complete.Data) - len(x.Value)
	holes := &algos.Sparse{Rows: x.Rows, Cols: x.Cols, Start: make([]int, x.Rows+1), Index: make([]int32, count), Value: make([]float32, count)}
	for user := range x.Rows {
		seen, _ := x.Row(user)
		holes.Start[user+1] = holes.Start[user] + x.Cols - len(seen)
		index, value := holes.Row(user)
		row := complete.Row(user)
		// Every cell is written and only a hole advances n, since a branch here
		// would be mispredicted half of the time. j − n cells have been seen.
		for j, n := 0, 0; n < len(index); j++ {
			index[n], value[n] = int32(j), row[j]
			step := 1
			if j-n < len(seen) {
				step = int(uint32(int32(j)-seen[j-n]) >> 31)
			}
			n += step
		}
	}
	return holes
}
