package ratings

import (
	"math"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/ranking"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/sim/dataset"
)

// Scoring is one answer together with its truth. It keeps what it has measured, so
// the metrics of a trial ask the method only once.
type Scoring struct {
	*Truth
	Predict Predictor
	// Rank orders the items. If it is nil, Predict does, before it is clamped.
	Rank ranking.Scorer
	// Measured holds the errors of Predict, if the study has them already.
	Measured *Errors

	rankings []study.Mean // for each of ranking.Measures
}

// Metrics returns the metrics that both studies have. scoring must return the same
// Scoring for one answer each time.
func Metrics[A, T any](scoring func(*study.Trial, A, T) (*Scoring, error)) []study.Metric[A, T] {
	metric := func(info study.MetricInfo, score func(*Scoring, *study.Trial) ([]study.Score, error)) study.Metric[A, T] {
		return study.Metric[A, T]{MetricInfo: info, Score: func(t *study.Trial, answer A, truth T) ([]study.Score, error) {
			s, err := scoring(t, answer, truth)
			if err != nil {
				return nil, err
			}
			return score(s, t)
		}}
	}
	metrics := []study.Metric[A, T]{
		metric(study.MetricInfo{Name: "rating_rmse", Label: "RMSE", Better: study.Lower, Floor: 1e-4,
			Help: "root mean squared error over the held-out ratings, on the file's own scale"}, onOwnScale((*Errors).root)),
		metric(study.MetricInfo{Name: "rating_mae", Label: "MAE", Better: study.Lower, Floor: 1e-4,
			Help: "mean absolute error over the held-out ratings, on the file's own scale"}, onOwnScale((*Errors).meanAbsolute)),
	}
	for i, m := range ranking.Measures {
		info := study.MetricInfo{Name: m.Name, Label: m.Label, Help: m.Help, Better: study.Higher, Floor: 1e-4, Optional: true}
		metrics = append(metrics, metric(info, func(s *Scoring, t *study.Trial) ([]study.Score, error) {
			if err := s.measureRankings(t); err != nil {
				return nil, err
			}
			return []study.Score{s.rankings[i].Score(s.Real())}, nil
		}))
	}
	return metrics
}

// onOwnScale makes a metric of an error. Simulated users have no scale of their own.
func onOwnScale(figure func(*Errors, *Truth) study.Score) func(*Scoring, *study.Trial) ([]study.Score, error) {
	return func(s *Scoring, t *study.Trial) ([]study.Score, error) {
		if s.Complete != nil {
			return nil, nil
		}
		sums, err := s.Errors(t)
		if err != nil {
			return nil, err
		}
		return []study.Score{times(figure(sums, s.Truth), width(s.scale))}, nil
	}
}

// Errors returns the errors of the predictions of the hidden cells.
func (s *Scoring) Errors(t *study.Trial) (*Errors, error) {
	if s.Measured != nil {
		return s.Measured, nil
	}
	sums := new(Errors)
	if err := s.Guesses(t, s.Predict, func(user int, guesses, actual []float32) { sums.Add(s.Truth, user, guesses, actual) }); err != nil {
		return nil, err
	}
	s.Measured = sums
	return sums, nil
}

// Errors sums the errors of predictions. Every hidden cell counts alike.
type Errors struct{ squared, absolute study.Mean }

// Add adds some of one user's predictions.
func (e *Errors) Add(truth *Truth, user int, guesses, actual []float32) {
	n := float64(len(actual))
	e.squared.Add(user, float64(n*algos.Euclidean.Between(guesses, actual)), n)
	if truth.Complete != nil {
		return // no metric reads the absolute errors of simulated users
	}
	sum := 0.0
	for i, x := range actual {
		sum += math.Abs(float64(guesses[i]) - float64(x))
	}
	e.absolute.Add(user, sum, n)
}

// RMSE returns the root mean squared error as a share of the data's range.
func (e *Errors) RMSE(truth *Truth) study.Score {
	return times(e.root(truth), width(truth.scale)/width(truth.File))
}

func (e *Errors) root(truth *Truth) study.Score { return e.squared.Score(truth.Real()).Map(math.Sqrt) }

func (e *Errors) meanAbsolute(truth *Truth) study.Score { return e.absolute.Score(truth.Real()) }

func times(s study.Score, factor float64) study.Score {
	return s.Map(func(x float64) float64 { return x * factor })
}

// width returns the length of a file's scale, or 1 if there is no file.
func width(file *dataset.Ratings) float64 {
	if file == nil {
		return 1
	}
	return file.Range[1] - file.Range[0]
}
