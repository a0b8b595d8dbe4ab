package mmm

import (
	"slices"

	"github.com/cbirlab/cbirlab/experiments/ranking"
	"github.com/cbirlab/cbirlab/experiments/study"
)

var metrics = append([]Metric{
	{MetricInfo: study.MetricInfo{Name: "accuracy", Label: "Accuracy", Unit: "%", Better: study.Higher, Floor: 0.05,
		Help: "share of the top images that are relevant; over all scopes, the mean of the five"}, Score: accuracy},
	{MetricInfo: study.MetricInfo{Name: "serial_accuracy", Label: "Accuracy of MMM Serial", Unit: "%", Better: study.Higher, Floor: 0.05,
		Help: "accuracy of Eq. 7-9 over the whole corpus, on the same queries"}, Score: serialAccuracy},
	{MetricInfo: study.MetricInfo{Name: "loss", Label: "Loss against MMM Serial", Unit: "points", Better: study.Lower, Floor: 0.1,
		Help: "serial_accuracy minus accuracy"}, Score: loss},
	{MetricInfo: study.MetricInfo{Name: "cost", Label: "Cost", Unit: "% of the corpus", Better: study.Lower, Floor: 0.05,
		Help: "mean share of the images that a query reads"}, Score: cost},
	{MetricInfo: study.MetricInfo{Name: "switches", Label: "Cluster switches", Unit: "per query", Better: study.Lower, Floor: 0.005,
		Help: "clusters that a test query's pattern touches, minus 1"}, Score: switches},
	{MetricInfo: study.MetricInfo{Name: "ari", Label: "Adjusted Rand index", Better: study.Higher, Floor: 0.01,
		Help: "agreement of the clusters with the planted groups"}, Score: adjustedRand},
	{MetricInfo: study.MetricInfo{Name: "phi_access", Label: "Correlation of phi with accesses", Better: study.Higher, Floor: 0.01,
		Help: "Spearman correlation of the databases' stationary probabilities with their counts of accesses"}, Score: phiAgainstAccesses},
	{MetricInfo: study.MetricInfo{Name: "ceiling", Label: "Accuracy of a perfect ranking", Unit: "%", Better: study.Higher, Floor: 0.05,
		Help: "the highest accuracy that any method could have; it is below 100 where few images are relevant"}, Score: ceiling},
}, rankingMetrics()...)

// readsRankings reports whether the named metric may depend on a method's rankings.
func readsRankings(metric string) bool {
	return !slices.Contains([]string{"serial_accuracy", "cost", "switches", "ari", "phi_access", "ceiling"}, metric)
}

// rankingMetrics are those that the studies of ratings have too, and precision. On
// simulated data they are scored only if the config asks for them.
func rankingMetrics() (list []Metric) {
	precision := ranking.Measure{Name: "precision", Label: "Precision", Help: "share of the first score.top ranks that are relevant", Of: ranking.Result.Precision}
	for _, m := range slices.Concat(ranking.Measures, []ranking.Measure{precision}) {
		list = append(list, Metric{MetricInfo: study.MetricInfo{Name: m.Name, Label: m.Label, Better: study.Higher, Floor: 0.0005, Help: m.Help}, Score: atTop(m.Of)})
	}
	return list
}
