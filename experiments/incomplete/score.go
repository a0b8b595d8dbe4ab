package incomplete

import (
	"math"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/ratings"
	"github.com/cbirlab/cbirlab/experiments/study"
)

// disReading says what the paper's Dis measures; the paper leaves it open.
type disReading string

const (
	disModel     disReading = "model"     // complete profiles against the method's centroids
	disPartition disReading = "partition" // against centroids recomputed from the complete profiles
	disOwn       disReading = "own"       // the method's objective on its own filled or reduced data
)

// leastDis0 is the baseline below which Eq. 3 would divide by rounding error.
const leastDis0 = 1e-6

// Truth is what scores an answer. Its keys are the config's own, whatever a
// variant sets for itself.
type Truth struct {
	*ratings.Truth
	model  algos.ClusterOptions
	dis    disReading
	spread float64 // of the built-in generator
}

var metrics = append([]Metric{
	{MetricInfo: study.MetricInfo{Name: "degradation", Label: "Degradation", Unit: "%", Better: study.Lower, Floor: 0.01,
		Help: "rise of dis over that of clustering the complete data (Eq. 3)"}, Score: degradation},
	{MetricInfo: study.MetricInfo{Name: "rmse", Label: "RMSE of hidden cells", Unit: "share of range", Better: study.Lower, Floor: 1e-4,
		Help: "root mean squared error over the hidden or held-out cells, scaled to [0, 1]"}, Score: rmse},
	{MetricInfo: study.MetricInfo{Name: "ari", Label: "Adjusted Rand index", Better: study.Higher, Floor: 1e-3,
		Help: "agreement with the true clusters: 1 is exact and 0 is chance"}, Score: adjustedRand},
	{MetricInfo: study.MetricInfo{Name: "dis", Label: "Mean distance to centroid", Better: study.Lower, Floor: 1e-5,
		Help: "mean distance from each complete profile to its centroid"}, Score: dis},
}, ratings.Metrics(scoring)...)

func scoring(t *study.Trial, a *Answer, truth *Truth) (*ratings.Scoring, error) {
	return a.Scoring(t, truth)
}

func rmse(t *study.Trial, a *Answer, truth *Truth) ([]study.Score, error) {
	if len(truth.Hidden().Value) == 0 {
		return nil, nil
	}
	s, err := a.Scoring(t, truth)
	if err != nil {
		return nil, err
	}
	sums, err := s.Errors(t)
	if err != nil {
		return nil, err
	}
	return []study.Score{sums.RMSE(truth.Truth)}, nil
}

func adjustedRand(t *study.Trial, a *Answer, truth *Truth) ([]study.Score, error) {
	if truth.Labels == nil {
		return nil, nil
	}
	fit, err := a.Clusters(t)
	if fit == nil {
		return nil, err
	}
	ari, err := algos.AdjustedRand(truth.Labels, fit.Labels)
	return []study.Score{{Value: ari}}, err
}

func dis(t *study.Trial, a *Answer, truth *Truth) ([]study.Score, error) {
	// Under another distance a variant's own objective is in other units.
	if a.dis != nil || truth.Complete == nil || truth.dis == disOwn && a.problem.Model.Distance != truth.model.Distance {
		return a.dis, nil
	}
	fit, err := a.Clusters(t)
	if fit == nil {
		return nil, err
	}
	value, err := truth.measureDis(t, fit)
	a.dis = []study.Score{{Value: value}}
	return a.dis, err
}

var asCellsStage = study.NewStage(func(_ *study.Trial, m *algos.Matrix) (*algos.Sparse, error) { return algos.Observed(m), nil })

func (truth *Truth) measureDis(t *study.Trial, fit *algos.Fit) (dis float64, err error) {
	complete, centroids := truth.Complete, fit.Centroids
	switch truth.dis {
	case disOwn:
		return fit.Objective, nil
	case disPartition:
		cells, _ := asCellsStage.Get(t, complete)
		if centroids, err = algos.ClusterMeans(cells, fit.Labels, centroids.Rows); err != nil {
			return 0, err
		}
	}
	for user, cluster := range fit.Labels {
		dis += truth.model.Distance.Between(complete.Row(user), centroids.Row(cluster))
	}
	return dis / float64(complete.Rows), nil
}

type dis0Input struct {
	complete *algos.Matrix
	options  algos.ClusterOptions
}

// dis0Stage is the paper's Dis₀: the objective of k-means on the complete data.
var dis0Stage = study.NewStage(func(t *study.Trial, in dis0Input) (float64, error) {
	in.options.Workers = t.Workers
	fit, err := algos.KMeans(in.complete, in.options, t.Stream("kmeans"))
	if err != nil {
		return 0, err
	}
	return fit.Objective, nil
})

// degradation is Eq. 3 of Shahabi and Chen.
func degradation(t *study.Trial, a *Answer, truth *Truth) ([]study.Score, error) {
	own, err := dis(t, a, truth)
	if own == nil || err != nil {
		return nil, err
	}
	dis0, err := dis0Stage.Get(t, dis0Input{truth.Complete, ratings.KMeansOptions(truth.model)})
	if dis0 < leastDis0 {
		return []study.Score{{Value: math.NaN()}}, err
	}
	return study.One(100 * (own[0].Value - dis0) / dis0)
}
