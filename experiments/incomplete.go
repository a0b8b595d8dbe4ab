package experiments

import (
	"math/rand/v2"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/study"
)

// incompleteSettings holds the keys of the incomplete study.
type incompleteSettings struct {
	data    cubeSettings
	model   algos.ClusterOptions
	chooseK bool // k is "auto" and the data has no true number of clusters
	dis     disReading
}

// incompleteMethod answers one table with holes. Only a reference finds the
// truth in p.
type incompleteMethod func(t *trial, p *profiles, s *incompleteSettings) (*algos.Fit, error)

var incomplete = &definition[incompleteSettings, incompleteMethod]{
	name:  "incomplete",
	about: "clustering of user profiles with holes (Shahabi and Chen 2001, Figures 1 and 2)",
	methods: []method[incompleteMethod]{
		{name: "inp", label: "InP", help: "fill holes with column means, then cluster", run: clusterer(algos.InP)},
		{name: "el", label: "EL", help: "cluster on the well-observed columns only", run: elThen(func(int) int { return 0 })},
		{name: "edc", label: "EDC", help: "cluster with distances over the shared cells", run: clusterer(algos.EDC)},
		{name: "ei", label: "EI", help: "EL, fill holes with cluster means, and cluster again", run: elThen(func(int) int { return 1 })},
		{name: "eici", label: "EICI", help: "EI, then fill and cluster once more", run: elThen(func(rounds int) int { return rounds })},
		{name: "oracle", label: "Oracle", help: "the true clusters with their observed means", reference: true, run: oracle},
		{name: "bayes", label: "Bayes floor", help: "the true clusters and the generator's law", reference: true, run: bayes},
		{name: "mean", label: "Mean", help: "one cluster; predicts the column mean", run: oneCluster(algos.Mean)},
		{name: "bias", label: "Bias", help: "one cluster; predicts an item term plus a user offset", run: oneCluster(algos.Bias)},
		{name: "em", label: "InP-EM", help: "fill holes from a Gaussian mixture, then cluster", run: clusterer(algos.EM)},
		{name: "kpod", label: "k-POD", help: "refill holes from the centroids until they settle", run: clusterer(algos.KPOD)},
		{name: "loo", label: "LOO", help: "a leave-one-out Bayesian mixture, annealed; it can choose k", run: leaveOneOut},
	},
	defaultMethods: []string{"inp", "el", "edc", "ei", "eici"},
	metrics: []study.Metric{
		{Name: "degradation", Label: "Degradation", Unit: "%", Better: study.Lower, Floor: 0.01,
			Help: "rise of dis over that of clustering the complete data (Eq. 3)"},
		{Name: "rmse", Label: "RMSE of hidden cells", Unit: "share of range", Better: study.Lower, Floor: 1e-4,
			Help: "root mean squared error over the hidden or held-out cells, scaled to [0, 1]"},
		{Name: "ari", Label: "Adjusted Rand index", Better: study.Higher, Floor: 1e-3,
			Help: "agreement with the true clusters: 1 is exact and 0 is chance"},
		{Name: "dis", Label: "Mean distance to centroid", Better: study.Lower, Floor: 1e-5,
			Help: "mean distance from each complete profile to its centroid"},
	},
	defaults: func() incompleteSettings {
		return incompleteSettings{data: defaultCube(), model: algos.DefaultClusterOptions(), dis: disModel}
	},
	keys:     (*incompleteSettings).keys,
	prepare:  (*incompleteSettings).prepare,
	trial:    incompleteTrial,
	outside:  askForFit,
	generate: generateIncomplete,
}

func (s *incompleteSettings) keys() []study.Key {
	return slices.Concat(
		s.data.keys(),
		[]study.Key{study.Int(&s.model.K, "model.k", 1, 100_000,
			"clusters to find; auto is data.clusters, or on real ratings 6 unless the method can choose").Labelled("Clusters sought (k)").OrAuto()},
		kmeansKeys(&s.model),
		eiciKeys(&s.model),
		[]study.Key{
			study.Choice(&s.model.EDCNorm, "model.edc_norm", "cells over which EDC takes the lengths in Eq. 2: the shared ones, or each side's own",
				algos.CommonNorm, algos.OwnNorm),
			study.Choice(&s.model.EDCHoles, "model.edc_holes", "what EDC does with a cell of a centroid that no member observed: skips it, or fills it with an arbitrary value",
				algos.SkipHoles, algos.FillHoles),
			study.Choice(&s.dis, "model.dis", "what dis measures: complete profiles against the method's centroids or against its partition's, or the method's own objective",
				disModel, disPartition, disOwn).Labelled("Reading of Dis").Unless(ratingsKey),
		})
}

func (s *incompleteSettings) prepare(in *inputs) (needs, error) {
	if err := s.data.prepare(in); err != nil {
		return needs{}, err
	}
	err := s.settleK()
	return s.needs(), err
}

// needs allows for the most clusters that a method may try.
func (s *incompleteSettings) needs() needs {
	k := s.model.K
	if s.chooseK {
		k = max(k, min(algos.MostChosenK, s.data.users/2))
	} else if s.data.ratings == nil {
		k = max(k, s.data.cube.Clusters) // the references use the true clusters
	}
	return s.data.needs(k, s.model.Interpolations)
}

// settleK replaces an automatic k, once the size of the data is known.
func (s *incompleteSettings) settleK() error {
	if s.model.K == study.Auto {
		s.model.K = s.data.cube.Clusters
		if s.chooseK = s.data.ratings != nil; s.chooseK {
			s.model.K = min(algos.DefaultClusterOptions().K, s.data.users)
		}
	}
	return s.data.checkK("model.k", s.model.K)
}

// options returns the model keys, with the trial's share of the workers.
func (s *incompleteSettings) options(t *trial) algos.ClusterOptions {
	o := s.model
	o.Workers = t.workers
	return o
}

func incompleteTrial(t *trial, top, own *incompleteSettings, m method[incompleteMethod]) ([]score, error) {
	p, err := top.data.profiles(t)
	if err != nil {
		return nil, err
	}
	shown := &profiles{id: p.id, observed: p.observed}
	if m.reference {
		shown.truth = p.truth
	}
	fit, err := timed(t, func() (*algos.Fit, error) { return m.run(t, shown, own) })
	if err != nil {
		return nil, err
	}
	return scoreFit(t, p, fit, top, own)
}

// clusterer makes a method of a function of package algos.
func clusterer(cluster func(*algos.Sparse, algos.ClusterOptions, *rand.Rand) (*algos.Fit, error)) incompleteMethod {
	return func(t *trial, p *profiles, s *incompleteSettings) (*algos.Fit, error) {
		return cluster(p.observed, s.options(t), t.stream("kmeans"))
	}
}

func oneCluster(fit func(*algos.Sparse, algos.ClusterOptions) (*algos.Fit, error)) incompleteMethod {
	return func(t *trial, p *profiles, s *incompleteSettings) (*algos.Fit, error) {
		return fit(p.observed, s.options(t))
	}
}

// elThen makes a method of EL and some rounds of interpolation, which may
// depend on model.interpolations.
func elThen(rounds func(interpolations int) int) incompleteMethod {
	return func(t *trial, p *profiles, s *incompleteSettings) (*algos.Fit, error) {
		return interpolated(t, p, s.model, rounds(s.model.Interpolations))
	}
}

func leaveOneOut(t *trial, p *profiles, s *incompleteSettings) (*algos.Fit, error) {
	o := s.options(t)
	if s.chooseK {
		o.K = 0
	}
	return algos.LOO(p.observed, o, t.stream("loo"))
}

func oracle(t *trial, p *profiles, s *incompleteSettings) (*algos.Fit, error) {
	return algos.Oracle(p.observed, p.truth.Labels, s.options(t))
}

func bayes(t *trial, p *profiles, s *incompleteSettings) (*algos.Fit, error) {
	return algos.Bayes(p.observed, p.truth.Labels, s.data.cube.Spread, s.options(t))
}
