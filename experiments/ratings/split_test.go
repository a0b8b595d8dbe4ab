package ratings

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/internal/trialtest"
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
