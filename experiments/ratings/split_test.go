package ratings

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/internal/trialtest"
	"github.com/cbirlab/cbirlab/sim/dataset"
)

func TestThinningKeepsTheHeldOutCells(t *testing.T) {
	s, d := Defaults(), &Data{Cells: algos.Observed(algos.NewMatrix(24, 21))}
	all, _ := s.Split(trialtest.Trial(t), d)
	s.Hide.Missing = 0.25
	thin, _ := s.Split(trialtest.Trial(t), d)
	if got := []int{len(all.Truth.Hidden().Value), len(all.Observed.Value), len(thin.Observed.Value)}; !slices.Equal(got, []int{101, 403, 302}) {
		t.Errorf("of 504 cells, held, trained on and left are %v", got)
	}
	if diff := cmp.Diff(all.Truth.Hidden(), thin.Truth.Hidden()); diff != "" {
		t.Error(diff)
	}
}

// The file's scale is 1 to 5, but training spans only 2 to 4. The guess is 1 star off.
func TestErrorsAreInTheFilesUnitsWhateverTrainingSpans(t *testing.T) {
	truth := &Truth{Data: &Data{File: &dataset.Ratings{Range: [2]float64{1, 5}}}, scale: &dataset.Ratings{Range: [2]float64{2, 4}}}
	var sums Errors
	sums.Add(truth, 0, []float32{1}, []float32{1.5})
	stars, _ := onOwnScale((*Errors).root)(&Scoring{Truth: truth, Measured: &sums}, nil)
	if share := sums.RMSE(truth).Value; share != 0.25 || stars[0].Value != 1 {
		t.Errorf("got %v of the range and %v stars, want 0.25 and 1", share, stars[0].Value)
	}
}
