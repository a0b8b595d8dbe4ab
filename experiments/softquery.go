package experiments

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/algos/softquery"
	"github.com/cbirlab/cbirlab/experiments/study"
)

// softStudy is the experiment of Figure 3 in Shahabi and Chen.
var softStudy = &definition[softSettings, softMethod]{
	name:  "softquery",
	about: "soft queries through trusted user representatives (Shahabi and Chen 2001, Figure 3)",
	methods: []method[softMethod]{
		{name: "cir", label: "CIR", help: "conventional retrieval: the system profile for every user", run: conventional},
		{name: "sq", label: "SQ", help: "the soft query of Eq. 1: the largest confidence times membership", run: aggregating(softquery.Eq1)},
		{name: "wmean", label: "Weighted mean", help: "the trusted memberships, averaged by confidence", run: aggregating(softquery.WeightedMean)},
		{name: "softmax", label: "Softmax", help: "the trusted memberships, averaged by a softmax of closeness", run: aggregating(softquery.Softmax)},
	},
	defaultMethods: []string{"cir", "sq"},
	metrics: []study.Metric{
		{Name: "quality", Label: "Prediction quality", Unit: "cosine", Better: study.Higher, Floor: 1e-4,
			Help: "Eq. 2 between the answer and the user's true memberships; synthetic data only"},
		{Name: "rmse", Label: "RMSE of hidden cells", Unit: "share of range", Better: study.Lower, Floor: 1e-4,
			Help: "root mean squared error over the hidden or held-out cells, on a scale of 0 to 1"},
		{Name: "quality_hidden", Label: "Quality on hidden cells", Unit: "cosine", Better: study.Higher, Floor: 1e-4,
			Help: "Eq. 2 over the hidden or held-out cells only"},
		{Name: "improvement", Label: "Improvement over CIR", Unit: "%", Better: study.Higher, Floor: 0.01,
			Help: "Eq. 4: the gain in quality over CIR; on real ratings, in quality_hidden"},
		{Name: "storage", Label: "Storage", Unit: "% of the cube", Better: study.Lower, Floor: 0.01,
			Help: "representatives and trust lists against every user's cells; synthetic data only"},
	},
	defaults: defaultSoftSettings,
	keys:     (*softSettings).keys,
	prepare:  (*softSettings).prepare,
	trial:    softTrial,
	outside:  askForMemberships,
	generate: generateSoftQuery,
}

// softSettings holds the keys of the softquery study.
type softSettings struct {
	data  cubeSettings
	noise float64

	cluster   algos.ClusterOptions // its K is the number of representatives
	imputeK   int
	closeness algos.Closeness
	soft      softquery.SoftOptions
}

const (
	noiseStep  = 0.02 // the standard deviation of one level of noise
	maxAnswers = 1e11 // users times cells; it bounds time, as one user's are held at once
)

func defaultSoftSettings() softSettings {
	s := softSettings{data: defaultCube(), cluster: algos.DefaultClusterOptions(), imputeK: study.Auto,
		closeness: algos.CompletedCloseness, soft: softquery.DefaultSoftOptions()}
	s.data.cube.UsersPerCluster, s.data.cube.Images, s.cluster.K = 50, 500, study.Auto
	return s
}

func (s *softSettings) keys() []study.Key {
	return slices.Concat(s.data.keys(), []study.Key{
		study.Float(&s.noise, "data.noise", 0, 100, "level of Gaussian noise; each adds 0.02 to its standard deviation").Labelled("Noise level").Late().Unless(ratingsKey),
		study.Int(&s.cluster.K, "model.k", 1, 100_000, "representatives; auto is 50, or the number of users if that is less").Labelled("User representatives (k)").OrAuto(),
		study.Int(&s.imputeK, "model.impute_k", 1, 100_000, "clusters with which EICI fills the holes; auto is data.clusters, or 6 on real ratings").OrAuto(),
		study.Int(&s.soft.Trusted, "model.trusted", 0, 100_000, "representatives that a user trusts, if there are as many").Labelled("Trusted representatives"),
		study.Float(&s.soft.Selectivity, "model.selectivity", 0, 1, "share of the representatives that a user knows and chooses among").Labelled("Selectivity (share of representatives)"),
		study.Int(&s.soft.Terms, "model.terms", 0, softquery.MaxTerms, "fuzzy terms in a perception standard; 0 keeps exact numbers").Labelled("Fuzzy terms"),
		study.Choice(&s.closeness, "model.closeness", "cells over which a user is compared with a representative",
			algos.CompletedCloseness, algos.ObservedCloseness),
	}, kmeansKeys(&s.cluster), eiciKeys(&s.cluster))
}

func (s *softSettings) prepare(in *inputs) (needs, error) {
	s.data.sigma = noiseStep * s.noise
	if err := s.data.prepare(in); err != nil {
		return needs{}, err
	}
	if float64(s.data.users)*float64(s.data.cells) > maxAnswers {
		return needs{}, fmt.Errorf("%s has %d users and %d items, and the softquery study answers for every pair; the limit is %.0e pairs",
			ratingsKey, s.data.users, s.data.cells, maxAnswers)
	}
	if s.cluster.K == study.Auto {
		s.cluster.K = min(algos.DefaultRepresentatives, s.data.users)
	}
	if s.imputeK == study.Auto {
		s.imputeK = s.data.cube.Clusters
		if s.data.ratings != nil {
			s.imputeK = min(algos.DefaultClusterOptions().K, s.data.users)
		}
	}
	return s.data.needs(s.cluster.K+s.imputeK, s.cluster.Interpolations),
		cmp.Or(s.data.checkK("model.k", s.cluster.K), s.data.checkK("model.impute_k", s.imputeK))
}

// softProblem is all that a method receives.
type softProblem struct {
	observed *algos.Sparse
	images   int // in each class
	system   []float32
	// model builds the soft query system from these, under the method's keys.
	model func() (*softquery.SoftModel, error)
}

// softAnswer is a method's answer to every user's query for every class.
type softAnswer struct {
	predict func(user int, cells []float32) // nil gives everyone the system profile
	stored  int                             // numbers that the method keeps; 0 if unknown
}

type softMethod func(t *trial, p softProblem) (softAnswer, error)

func conventional(_ *trial, p softProblem) (softAnswer, error) {
	return softAnswer{stored: len(p.system)}, nil
}

// aggregating returns the method that aggregates each user's trusted representatives.
func aggregating(aggregate softquery.Aggregation) softMethod {
	return func(_ *trial, p softProblem) (softAnswer, error) {
		m, err := p.model()
		if err != nil {
			return softAnswer{}, err
		}
		return softAnswer{stored: len(m.Stored.Data) + len(m.Trust)*len(m.Trust[0]),
			predict: func(user int, cells []float32) { aggregate(m.Panel(user), cells) }}, nil
	}
}

func softTrial(t *trial, top, own *softSettings, m method[softMethod]) ([]score, error) {
	p, err := top.data.profiles(t)
	if err != nil {
		return nil, err
	}
	yardstick, err := stage(t, "soft yardstick", p.id, func() (*softYardstick, error) { return newSoftYardstick(p, top.data.cube.Images), nil })
	if err != nil {
		return nil, err
	}
	problem := softProblem{observed: p.observed, images: yardstick.images, system: yardstick.system,
		model: func() (*softquery.SoftModel, error) { return own.model(t, p, yardstick.system) }}
	answer, err := timed(t, func() (softAnswer, error) { return m.run(t, problem) })
	if err != nil {
		return nil, err
	}
	return yardstick.score(t, answer), nil
}

// model builds the soft query system in three stages: one completed cube serves
// every k, one clustering every rule of trust, and one model every aggregation.
func (s *softSettings) model(t *trial, p *profiles, system []float32) (*softquery.SoftModel, error) {
	var key struct { // each stage fills in what it adds
		profilesID
		impute    algos.ClusterOptions
		k         int
		closeness algos.Closeness
		soft      softquery.SoftOptions
	}
	key.profilesID, key.impute = p.id, s.cluster
	key.impute.K = s.imputeK
	completed, err := stage(t, "completed", key, func() (*algos.Completed, error) {
		fit, err := interpolated(t, p, key.impute, key.impute.Interpolations-1)
		if err != nil {
			return nil, err
		}
		return algos.Complete(p.observed, fit)
	})
	if err != nil {
		return nil, err
	}
	key.k, key.closeness = s.cluster.K, s.closeness
	representatives, err := stage(t, "representatives", key, func() (*algos.Representatives, error) {
		o := s.cluster
		o.Workers = t.workers
		return completed.Represent(s.closeness, o, t.stream("representatives"))
	})
	if err != nil {
		return nil, err
	}
	key.soft = s.soft
	return stage(t, "trust", key, func() (*softquery.SoftModel, error) {
		return softquery.NewSoftModel(system, representatives, s.soft, t.stream("trust"))
	})
}
