package softquery

import (
	"errors"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
	soft "github.com/cbirlab/cbirlab/algos/softquery"
	"github.com/cbirlab/cbirlab/experiments/ratings"
	"github.com/cbirlab/cbirlab/experiments/study"
)

// Model holds the model keys.
type Model struct {
	Cluster   algos.ClusterOptions // its K is the number of representatives
	ImputeK   int                  // the clusters with which EICI fills the holes
	Closeness algos.Closeness
	Trust     soft.SoftOptions
}

// resolved returns the keys with each "auto" replaced.
func (m Model) resolved(users, autoK int) Model {
	if m.Cluster.K == study.Auto {
		m.Cluster.K = min(algos.DefaultRepresentatives, users)
	}
	if m.ImputeK == study.Auto {
		m.ImputeK = autoK
	}
	return m
}

// Problem is all that a method receives.
type Problem struct {
	// Cells has a row for each user. Cell j is image j mod Images, in class j div Images.
	Cells  *algos.Sparse
	Images int
	// System is the system profile: the mean of each column of Cells. Only the paper's
	// own methods get the paper's, which on simulated users has no noise and no holes.
	System []float32
	Model  Model

	training *ratings.Data // Cells, with what a validation split needs
	autoK    int
	source   *source
	order    []int // of the users, if they are shuffled

	// The query command sets these.
	stated *soft.Panel // whom the only user trusts, if that is not derived
	keep   func(kind string, build func() (*soft.SoftModel, error)) (*soft.SoftModel, error)
}

// source is what the soft query system is built from, as the split left it. So
// every method meets the same representatives, whatever order it sees.
type source struct {
	cells  *algos.Sparse
	system []float32
}

// The soft query system is built in three stages: one completed table serves
// every k, one clustering every rule of trust, and one system every aggregation.
type (
	completeInput struct {
		cells *algos.Sparse
		fit   *algos.Fit
	}
	representInput struct {
		completed *algos.Completed
		closeness algos.Closeness
		options   algos.ClusterOptions
	}
	trustInput struct {
		source          *source
		representatives *algos.Representatives
		options         soft.SoftOptions
	}
)

var (
	completeStage = study.NewStage(func(_ *study.Trial, in completeInput) (*algos.Completed, error) {
		return algos.Complete(in.cells, in.fit)
	})
	representStage = study.NewStage(func(t *study.Trial, in representInput) (*algos.Representatives, error) {
		in.options.Workers = t.Workers
		return in.completed.Represent(in.closeness, in.options, t.Stream("representatives"))
	})
	trustStage = study.NewStage(func(t *study.Trial, in trustInput) (*soft.SoftModel, error) {
		return soft.NewSoftModel(in.source.system, in.representatives, in.options, t.Stream("trust"))
	})
)

// SoftModel builds the paper's soft query system (section 2.3) under the model
// keys: it completes the cells, clusters the users, and has each trust the
// closest representatives.
func (p *Problem) SoftModel(t *study.Trial) (*soft.SoftModel, error) {
	m, err := p.derive("paper", func() (*soft.SoftModel, error) { return p.buildSoftModel(t) })
	if err != nil || p.order == nil {
		return m, err
	}
	return p.shuffled(t, m), nil
}

// derive returns the system that build makes, or one of that kind kept from an earlier query.
func (p *Problem) derive(kind string, build func() (*soft.SoftModel, error)) (*soft.SoftModel, error) {
	switch {
	case p.stated != nil:
		return nil, errors.New("it finds its own representatives, so it cannot use the evaluators of --trust; choose another --method")
	case p.keep != nil:
		return p.keep(kind, build)
	}
	return build()
}

// From manyUsers on, the representatives come from one run of k-means. They are then
// means of so many users that one run is as good as another.
const manyUsers = 10_000

// representing returns the options of the k-means that finds the representatives.
func (p *Problem) representing() algos.ClusterOptions {
	o := ratings.KMeansOptions(p.Model.Cluster)
	if p.Cells.Rows >= manyUsers {
		o.Restarts = 1
	}
	return o
}

func (p *Problem) buildSoftModel(t *study.Trial) (*soft.SoftModel, error) {
	impute := p.Model.Cluster
	impute.K = p.Model.ImputeK
	fit, err := ratings.Interpolated(t, p.source.cells, impute, impute.Interpolations-1)
	if err != nil {
		return nil, err
	}
	completed, err := completeStage.Get(t, completeInput{p.source.cells, fit})
	if err != nil {
		return nil, err
	}
	representatives, err := representStage.Get(t, representInput{completed, p.Model.Closeness, p.representing()})
	if err != nil {
		return nil, err
	}
	return trustStage.Get(t, trustInput{p.source, representatives, p.Model.Trust})
}

// shuffled returns the system for the shuffled users. The representatives are
// shuffled too, since their numbers follow the users' first order.
func (p *Problem) shuffled(t *study.Trial, m *soft.SoftModel) *soft.SoftModel {
	place := t.Stream("shuffle representatives").Perm(m.Stored.Rows)
	shown := &soft.SoftModel{System: p.System, Stored: algos.NewMatrix(m.Stored.Rows, m.Stored.Cols), Trust: study.Reordered(m.Trust, p.order)}
	for e, to := range place {
		copy(shown.Stored.Row(to), m.Stored.Row(e))
	}
	for user, list := range shown.Trust {
		shown.Trust[user] = slices.Clone(list)
		for i, trust := range list {
			shown.Trust[user][i].Evaluator = place[trust.Evaluator]
		}
	}
	return shown
}

func shuffle(t *study.Trial, p *Problem) (*Problem, func(*Answer) *Answer, error) {
	s, shown := ratings.Shuffle(t, p.Cells), *p
	shown.Cells, shown.System, shown.order = s.Cells, algos.ColumnMeans(p.Cells), s.Order
	return &shown, func(a *Answer) *Answer {
		restored := &Answer{Predict: s.Predictor(a.Predict), Rank: s.Scorer(a.Rank), Stored: a.Stored}
		if a.Profile != nil {
			restored.Profile = func(user int, cells []float32) { a.Profile(s.Place[user], cells) }
		}
		return restored
	}, nil
}
