package ratings

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/sim"
	"github.com/cbirlab/cbirlab/sim/dataset"
)

// Split is data divided into what a method may see and what scores it.
type Split struct {
	Observed *algos.Sparse
	// Training is Observed as data of its own, which can be split again. It holds
	// nothing of the truth.
	Training *Data
	Truth    *Truth
}

// splitInput is all that a split depends on. Sweep points that differ in these
// share the draws behind noise and holes.
type splitInput struct {
	data    *Data
	sigma   float64
	hide    sim.HideOptions
	options sim.SplitOptions
	rescale bool // the scale is not given, so the training ratings decide it
}

var splitStage = study.NewStage(func(t *study.Trial, in splitInput) (Split, error) {
	d := in.data
	if d.Complete == nil {
		return in.holdOut(t)
	}
	observed, err := sim.Hide(sim.Noisy(d.Complete, in.sigma, t.Stream("noise")), in.hide, t.Stream("holes"))
	hidden := sync.OnceValue(func() *algos.Sparse { return holesOf(observed, d.Complete) })
	return Split{observed, &Data{Cells: observed}, &Truth{Data: d, Observed: observed, Hidden: hidden}}, err
})

// holdOut splits ratings. They are held out before the rest is thinned, so that
// every missing factor is scored on the same ratings.
func (in splitInput) holdOut(t *study.Trial) (Split, error) {
	d := in.data
	train, test, err := in.divide(t)
	if err != nil {
		return Split{}, fmt.Errorf("%s: %w", describe(in.options), err)
	}
	training := new(Data)
	if d.File != nil {
		training.File = &dataset.Ratings{Users: d.File.Users, Items: d.File.Items, Range: d.File.Range, Implicit: d.File.Implicit}
		if in.rescale && d.File.Test == nil { // a test file never had a say in the scale
			training.File.Range = rescale(d.File, train.Cells, test)
		}
	}
	if in.hide.Missing > 0 {
		train, err = sim.Thin(train, in.hide, t.Stream("holes"))
	}
	training.Cells, training.Times = train.Cells, train.Times
	return Split{train.Cells, training, &Truth{Data: d, Observed: train.Cells, Hidden: func() *algos.Sparse { return test }, scale: training.File}}, err
}

func (in splitInput) divide(t *study.Trial) (train sim.Ratings, test *algos.Sparse, err error) {
	all, o := sim.Ratings{Cells: in.data.Cells, Times: in.data.Times}, in.options
	if file := in.data.File; file != nil && file.Test != nil {
		return all, file.Test, nil
	}
	rng := t.Stream("holdout")
	if o.Kind == sim.SplitKFold {
		o.Fold, o.Folds, rng = t.Repeat, t.Repeats, t.CommonStream("folds")
	}
	train, held, err := sim.SplitRatings(all, o, rng)
	return train, held.Cells, err
}

// describe names the keys behind a split, for an error.
func describe(o sim.SplitOptions) string {
	switch o.Kind {
	case sim.SplitKFold:
		return `data.split = "kfold"`
	case sim.SplitCold:
		return fmt.Sprintf(`data.split = "cold" with data.holdout = %v and data.known = %d`, o.Holdout, o.Known)
	}
	return fmt.Sprintf("data.split = %q with data.holdout = %v", o.Kind, o.Holdout)
}

// rescale moves both parts of a file to the scale that the training ratings span,
// and returns it. Otherwise a held-out rating at an end of the file's scale would
// show in every training cell.
func rescale(file *dataset.Ratings, train, test *algos.Sparse) [2]float64 {
	lowest, highest := slices.Min(train.Value), slices.Max(train.Value)
	if lowest == 0 && highest == 1 {
		return file.Range
	}
	scale := dataset.Ratings{Range: [2]float64{file.Unscale(lowest), file.Unscale(highest)}}
	if scale.Range[0] == scale.Range[1] { // equal ratings show no scale, and become 1
		scale.Range[0] -= max(1, math.Abs(scale.Range[0]))
	}
	for _, part := range []*algos.Sparse{train, test} {
		for i, x := range part.Value {
			part.Value[i] = float32(file.Unscale(x))
		}
		scale.Scale(part)
	}
	return scale.Range
}

type rankedInput struct {
	truth   *Truth
	options RankingOptions
}

// rankedStage adds the keys of the ranking metrics, which leave the split alone.
var rankedStage = study.NewStage(func(_ *study.Trial, in rankedInput) (*Truth, error) {
	truth := *in.truth
	truth.Ranking = in.options
	return &truth, nil
})

func (s *Settings) split(t *study.Trial, in splitInput) (Split, error) {
	parts, err := splitStage.Get(t, in)
	if err == nil {
		parts.Truth, err = rankedStage.Get(t, rankedInput{parts.Truth, s.Ranking})
	}
	return parts, err
}

func (s *Settings) splitInput(d *Data) splitInput {
	return splitInput{data: d, options: s.Splitting, rescale: d.File != nil && !d.File.Implicit && s.Reading.Range == [2]float64{}}
}

// Split hides cells of simulated users, or holds out ratings.
func (s *Settings) Split(t *study.Trial, d *Data) (Split, error) {
	if s.Generator != study.OwnData {
		if _, err := checkStage.Get(t, d); err != nil {
			return Split{}, err
		}
	}
	in := s.splitInput(d)
	in.sigma, in.hide = s.Sigma, s.hiding(d.Complete != nil)
	return s.split(t, in)
}

// Resplit holds out some of the training data of a split in the same way, for tuning.
func (s *Settings) Resplit(t *study.Trial, training *Data) (Split, error) {
	in := s.splitInput(training)
	if s.Path == "" && s.Generator == study.OwnData {
		in.options.Kind = sim.SplitRandom // data.split may be there for another data set
	}
	parts, err := s.split(t, in)
	if err != nil {
		return parts, fmt.Errorf("tuning needs a validation split of the training ratings: %w", err)
	}
	return parts, nil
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
