package mmm

import (
	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/study"
)

var metrics = []Metric{
	{MetricInfo: study.MetricInfo{Name: "accuracy", Label: "Accuracy", Unit: "%", Better: study.Higher, Floor: 0.05,
		Help: "share of the top images that are relevant; over all scopes, the mean of the five"}, Score: byScope(func(own, _ float64) float64 { return own })},
	{MetricInfo: study.MetricInfo{Name: "serial_accuracy", Label: "Accuracy of MMM Serial", Unit: "%", Better: study.Higher, Floor: 0.05,
		Help: "accuracy of Eq. 7-9 over the whole corpus, on the same queries"}, Score: byScope(func(_, serial float64) float64 { return serial })},
	{MetricInfo: study.MetricInfo{Name: "loss", Label: "Loss against MMM Serial", Unit: "points", Better: study.Lower, Floor: 0.1,
		Help: "serial_accuracy minus accuracy"}, Score: byScope(func(own, serial float64) float64 { return serial - own })},
	{MetricInfo: study.MetricInfo{Name: "cost", Label: "Cost", Unit: "% of the corpus", Better: study.Lower, Floor: 0.05,
		Help: "mean share of the images that a query reads"}, Score: cost},
	{MetricInfo: study.MetricInfo{Name: "switches", Label: "Cluster switches", Unit: "per query", Better: study.Lower, Floor: 0.005,
		Help: "clusters that a test query's pattern touches, minus 1"}, Score: switches},
	{MetricInfo: study.MetricInfo{Name: "ari", Label: "Adjusted Rand index", Better: study.Higher, Floor: 0.01,
		Help: "agreement of the clusters with the planted groups"}, Score: adjustedRand},
	{MetricInfo: study.MetricInfo{Name: "phi_access", Label: "Correlation of phi with accesses", Better: study.Higher, Floor: 0.01,
		Help: "Spearman correlation of the databases' stationary probabilities with their counts of accesses"}, Score: phiAgainstAccesses},
}

// tallies holds the counts of an answer, and of MMM Serial on the same clusters.
type tallies struct{ own, serial []scopeTally }

// byScope makes a metric of a figure that follows from an answer's accuracy and MMM
// Serial's. It is reported for each scope and cluster.
func byScope(figure func(own, serial float64) float64) func(*study.Trial, *Answer, *Truth) ([]study.Score, error) {
	return func(t *study.Trial, a *Answer, truth *Truth) ([]study.Score, error) {
		if a.tallies == nil {
			serial, err := searchSerially(t, truth.serial)
			if err != nil {
				return nil, err
			}
			a.tallies = &tallies{truth.tally(a.Rankings, a.Clusters), truth.tally(serial.Rankings, a.Clusters)}
		}
		var scores []study.Score
		for cluster, own := range a.tallies.own {
			for scope := 0; scope <= widestScope; scope += scopeStep {
				value := figure(own.accuracy(scope), a.tallies.serial[cluster].accuracy(scope))
				scores = append(scores, study.Score{Value: value, At: [study.MaxAxes]int{scope, cluster}})
			}
		}
		return scores, nil
	}
}

func cost(_ *study.Trial, a *Answer, truth *Truth) ([]study.Score, error) {
	share, err := truth.cost(a.Route)
	return []study.Score{{Value: share}}, err
}

func switches(_ *study.Trial, a *Answer, truth *Truth) ([]study.Score, error) {
	if a.Clusters == nil {
		return nil, nil
	}
	return study.One(truth.switches(a.Clusters))
}

func adjustedRand(_ *study.Trial, a *Answer, truth *Truth) ([]study.Score, error) {
	if a.Clusters == nil || truth.Group == nil {
		return nil, nil
	}
	ari, err := algos.AdjustedRand(truth.Group, a.Clusters)
	return []study.Score{{Value: ari}}, err
}

func phiAgainstAccesses(t *study.Trial, a *Answer, truth *Truth) ([]study.Score, error) {
	similarity, err := similarityStage.Get(t, similarityInput{truth.task, a.adjust})
	if err != nil {
		return nil, err
	}
	accesses := make([]float64, truth.Databases)
	for _, p := range truth.task.Train {
		for _, i := range p.Images {
			accesses[truth.Database[i]] += p.Freq
		}
	}
	return study.One(spearman(similarity.Stationary(), accesses))
}
