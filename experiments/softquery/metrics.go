package softquery

import (
	"math"

	"github.com/cbirlab/cbirlab/experiments/ratings"
	"github.com/cbirlab/cbirlab/experiments/study"
)

var metrics = append([]Metric{
	{MetricInfo: study.MetricInfo{Name: "quality", Label: "Prediction quality", Unit: "cosine", Better: study.Higher, Floor: 1e-4,
		Help: "Eq. 2 between the answer and the user's true memberships; simulated data only"}, Score: quality},
	{MetricInfo: study.MetricInfo{Name: "rmse", Label: "RMSE of hidden cells", Unit: "share of range", Better: study.Lower, Floor: 1e-4,
		Help: "root mean squared error over the hidden or held-out cells, on a scale of 0 to 1"}, Score: measured(rmse)},
	{MetricInfo: study.MetricInfo{Name: "quality_hidden", Label: "Quality on hidden cells", Unit: "cosine", Better: study.Higher, Floor: 1e-4,
		Help: "Eq. 2 over the hidden or held-out cells only"}, Score: measured(qualityHidden)},
	{MetricInfo: study.MetricInfo{Name: "improvement", Label: "Improvement over CIR", Unit: "%", Better: study.Higher, Floor: 0.01,
		Help: "Eq. 4: the gain in quality over CIR; on real ratings, in quality_hidden"}, Score: measured(improvement)},
	{MetricInfo: study.MetricInfo{Name: "storage", Label: "Storage", Unit: "% of the cube", Better: study.Lower, Floor: 0.01,
		Help: "representatives and trust lists against every user's cells; simulated data only"}, Score: storage},
}, ratings.Metrics(scoring)...)

func scoring(t *study.Trial, a *Answer, truth *Truth) (*ratings.Scoring, error) {
	return a.Scoring(t, truth)
}

// measured makes a metric of a figure that follows from an answer's scores.
func measured(figure func(*scores, *Truth) study.Score) func(*study.Trial, *Answer, *Truth) ([]study.Score, error) {
	return func(t *study.Trial, a *Answer, truth *Truth) ([]study.Score, error) {
		s, err := truth.measure(t, a)
		if err != nil {
			return nil, err
		}
		return []study.Score{figure(s, truth)}, nil
	}
}

func quality(t *study.Trial, a *Answer, truth *Truth) ([]study.Score, error) {
	if truth.Complete == nil {
		return nil, nil
	}
	return measured(mainQuality)(t, a, truth)
}

// mainQuality is the quality over all cells where they are known, and else over the hidden ones.
func mainQuality(s *scores, truth *Truth) study.Score {
	if truth.Complete == nil {
		return qualityHidden(s, truth)
	}
	return s.quality.Score(false)
}

func qualityHidden(s *scores, truth *Truth) study.Score { return s.qualityHidden.Score(truth.Real()) }

func rmse(s *scores, truth *Truth) study.Score { return s.errors.RMSE(truth.Truth) }

// improvement is Eq. 4.
func improvement(s *scores, truth *Truth) study.Score {
	return mainQuality(s, truth).Combine(mainQuality(truth.cir, truth), func(quality, cir float64) float64 {
		if cir == 0 {
			return math.NaN()
		}
		return 100 * (quality - cir) / cir
	})
}

func storage(_ *study.Trial, a *Answer, truth *Truth) ([]study.Score, error) {
	if truth.Complete == nil || a.Stored == 0 {
		return nil, nil
	}
	return study.One(100 * float64(a.Stored) / float64(len(truth.Complete.Data)))
}
