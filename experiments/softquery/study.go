// Package softquery is the study of Figure 3 in Shahabi and Chen (2001): answering
// each user's queries through the representatives whom the user trusts.
package softquery

import (
	"cmp"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
	soft "github.com/cbirlab/cbirlab/algos/softquery"
	"github.com/cbirlab/cbirlab/experiments/ratings"
	"github.com/cbirlab/cbirlab/experiments/study"
)

// The types of the study's tables.
type (
	// Method answers every user's query for every class.
	Method = study.Method[*Problem, *Answer]
	// Metric scores an answer.
	Metric = study.Metric[*Answer, *Truth]
)

// Study is the softquery study.
var Study = &study.Study[Settings, *ratings.Data, *Problem, *Answer, *Truth]{
	Name:  "softquery",
	About: "soft queries through trusted user representatives (Shahabi and Chen 2001, Figure 3)",

	Defaults: defaults(),
	Keys:     (*Settings).keys,
	Prepare:  (*Settings).prepare,

	Data:    func(t *study.Trial, s *Settings) (*ratings.Data, error) { return s.data.Data(t) },
	Split:   split,
	Resplit: resplit,
	Folds:   ratings.Folds,
	Pose:    (*Settings).pose,
	Shuffle: shuffle,

	Methods:        methods,
	DefaultMethods: []string{"cir", "sq"},
	Check:          checkAnswer,
	Complete: func(_ *study.Trial, _ *Problem, a *Answer) (*Answer, error) {
		own := *a // scoring writes to it
		return &own, nil
	},
	Metrics: metrics,

	Outside:     outside,
	WriteData:   writeData,
	WriteAnswer: ratings.AnswerWriter[Settings](scoring),
}

// Settings holds the study's keys.
type Settings struct {
	data  ratings.Settings
	noise float64
	model Model

	skipHidden bool // see Truth
}

const noiseStep = 0.02 // the standard deviation of one level of noise

func defaults() Settings {
	s := Settings{data: ratings.Defaults(), model: Model{Cluster: algos.DefaultClusterOptions(), ImputeK: study.Auto,
		Closeness: algos.CompletedCloseness, Trust: soft.DefaultSoftOptions()}}
	s.data.Cube.UsersPerCluster, s.data.Cube.Images, s.model.Cluster.K = 50, 500, study.Auto
	return s
}

func (s *Settings) keys() []study.Key {
	return slices.Concat(s.data.Keys(), []study.Key{
		study.Float(&s.noise, "data.noise", 0, 100, "level of Gaussian noise; each adds 0.02 to its standard deviation").Labelled("Noise level").Late().Unless(ratings.Key),
		study.Int(&s.model.Cluster.K, "model.k", 1, 100_000, "representatives; auto is 50, or the number of users if that is less").Labelled("User representatives (k)").OrAuto(),
		study.Int(&s.model.ImputeK, "model.impute_k", 1, 100_000, "clusters with which EICI fills the holes; auto is data.clusters, or 6 on real ratings").OrAuto(),
		study.Int(&s.model.Trust.Trusted, "model.trusted", 0, 100_000, "representatives that a user trusts, if there are as many").Labelled("Trusted representatives"),
		study.Float(&s.model.Trust.Selectivity, "model.selectivity", 0, 1, "share of the representatives that a user knows and chooses among").Labelled("Selectivity (share of representatives)"),
		study.Int(&s.model.Trust.Terms, "model.terms", 0, soft.MaxTerms, "words, such as low and high, to which grades are rounded; 0 keeps exact numbers").Labelled("Fuzzy terms"),
		study.Choice(&s.model.Closeness, "model.closeness", "cells over which a user is compared with a representative",
			algos.CompletedCloseness, algos.ObservedCloseness),
	}, ratings.KMeansKeys(&s.model.Cluster), ratings.EICIKeys(&s.model.Cluster))
}

func (s *Settings) prepare(in *study.Inputs) (study.Needs, error) {
	s.data.Sigma = noiseStep * s.noise
	if err := s.data.Prepare(in); err != nil {
		return study.Needs{}, err
	}
	s.skipHidden = !slices.ContainsFunc(in.Metrics, func(name string) bool {
		return !slices.Contains([]string{"quality", "improvement", "storage", study.Seconds.Name}, name)
	})
	m := s.model.resolved(s.data.Users, s.data.AutoK())
	return s.data.Needs(m.Cluster.K+m.ImputeK, m.Cluster.Interpolations),
		cmp.Or(s.data.CheckK("model.k", m.Cluster.K), s.data.CheckK("model.impute_k", m.ImputeK))
}

func (s *Settings) pose(p *Problem) *Problem {
	posed := *p
	posed.Model = s.model.resolved(p.Cells.Rows, p.autoK)
	return &posed
}

func split(t *study.Trial, s *Settings, d *ratings.Data) (*Problem, *Truth, error) {
	parts, err := s.data.Split(t, d)
	if err != nil {
		return nil, nil, err
	}
	_, cells := d.Size()
	return s.divide(t, parts, Problem{Images: cmp.Or(d.Images, cells), autoK: d.AutoK()})
}

func resplit(t *study.Trial, s *Settings, p *Problem) (*Problem, *Truth, error) {
	parts, err := s.data.Resplit(t, p.training)
	if err != nil {
		return nil, nil, err
	}
	return s.divide(t, parts, *p)
}

// divide returns the problem, which is p with the cells of a split, and its truth.
func (s *Settings) divide(t *study.Trial, parts ratings.Split, p Problem) (*Problem, *Truth, error) {
	truth, err := truthStage.Get(t, truthInput{parts, p.Images, s.skipHidden})
	if err != nil {
		return nil, nil, err
	}
	p.Cells, p.System, p.source, p.training = parts.Observed, truth.source.system, truth.source, parts.Training
	return s.pose(&p), truth, nil
}
