package ratings

import (
	"errors"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/study"
)

// metricAnswer is an answer as an outside metric receives it.
type metricAnswer struct {
	Predictions []float64   `json:"predictions"` // one for each of the truth's cells
	Labels      []int       `json:"labels,omitempty"`
	Centroids   [][]float32 `json:"centroids,omitempty"`
	Rankings    [][]int32   `json:"rankings,omitempty"` // users by score.top, and -1 past a list's end
}

// metricCells has ratings on the file's own scale.
type metricCells struct {
	Rows    []int32   `json:"rows"`
	Columns []int32   `json:"columns"`
	Values  []float64 `json:"values"`
}

type metricTruth struct {
	metricCells
	Users    int         `json:"users"`
	Cells    int         `json:"cells"`
	Labels   []int       `json:"labels,omitempty"`
	Observed metricCells `json:"observed"`
}

func (truth *Truth) metricCells(x *algos.Sparse) metricCells {
	cells := metricCells{RequestCellsOf(x).Rows, x.Index, make([]float64, len(x.Value))}
	for i, value := range x.Value {
		cells.Values[i] = truth.Unscale(value)
	}
	return cells
}

// AskMetric has an outside metric score the answer. The clusters may be nil.
func (s *Scoring) AskMetric(t *study.Trial, program study.Program, clusters *algos.Fit) ([]study.Score, error) {
	hidden := s.Hidden()
	answer := metricAnswer{Predictions: make([]float64, 0, len(hidden.Value))}
	err := s.Guesses(t, s.Predict, func(_ int, guesses, _ []float32) {
		for _, guess := range guesses {
			answer.Predictions = append(answer.Predictions, s.Unscale(guess))
		}
	})
	if err != nil {
		return nil, err
	}
	if clusters != nil {
		answer.Labels, answer.Centroids = clusters.Labels, RowsOf(clusters.Centroids)
	}
	truth := metricTruth{s.metricCells(hidden), hidden.Rows, hidden.Cols, s.Labels, s.metricCells(s.Observed)}
	units := study.Units{Count: hidden.Rows, Real: s.Real()}
	scores, err := t.AskScore(program, answer, truth, units)
	if !errors.Is(err, study.ErrNeedsRankings) {
		return scores, err
	}
	for range hidden.Rows {
		answer.Rankings = append(answer.Rankings, slices.Repeat([]int32{-1}, min(s.Ranking.Top, hidden.Cols)))
	}
	if err := s.Recommend(t, func(user int32, items, _ []int32) { copy(answer.Rankings[user], items) }); err != nil {
		return nil, err
	}
	return t.AskScore(program, answer, truth, units)
}
