// Package incomplete is the study of Figures 1 and 2 in Shahabi and Chen (2001):
// clustering user profiles that have holes, and predicting what the holes hide.
package incomplete

import (
	"errors"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/ratings"
	"github.com/cbirlab/cbirlab/experiments/study"
)

// The types of the study's tables.
type (
	// Method answers a table with holes.
	Method = study.Method[*Problem, *Answer]
	// Metric scores an answer.
	Metric = study.Metric[*Answer, *Truth]
)

// Study is the incomplete study.
var Study = &study.Study[Settings, *ratings.Data, *Problem, *Answer, *Truth]{
	Name:  "incomplete",
	About: "clustering of user profiles with holes (Shahabi and Chen 2001, Figures 1 and 2)",

	Defaults: Settings{data: ratings.Defaults(), model: algos.DefaultClusterOptions(), dis: disModel},
	Keys:     (*Settings).keys,
	Prepare:  (*Settings).prepare,

	Data:    func(t *study.Trial, s *Settings) (*ratings.Data, error) { return s.data.Data(t) },
	Split:   split,
	Resplit: resplit,
	Folds:   ratings.Folds,
	Pose:    (*Settings).pose,
	Shuffle: shuffle,

	Methods:        methods,
	DefaultMethods: []string{"inp", "el", "edc", "ei", "eici"},
	Check:          checkAnswer,
	Complete:       complete,
	Metrics:        metrics,

	Outside: outside,
	WriteData: func(t *study.Trial, s *Settings, d *ratings.Data, dir string) error {
		parts, err := s.data.Split(t, d)
		if err != nil {
			return err
		}
		return parts.Write(dir)
	},
	WriteAnswer: ratings.AnswerWriter[Settings](scoring),
}

// Settings holds the study's keys.
type Settings struct {
	data  ratings.Settings
	model algos.ClusterOptions
	dis   disReading
}

func (s *Settings) keys() []study.Key {
	kmeans := ratings.KMeansKeys(&s.model)
	for i := range kmeans {
		kmeans[i] = kmeans[i].Scored(ratings.Key).By("degradation", "dis") // they decide Dis₀
	}
	return slices.Concat(
		s.data.Keys(),
		[]study.Key{study.Int(&s.model.K, "model.k", 1, 100_000,
			"clusters to find; auto is data.clusters, or on real ratings 6 unless the method can choose").Labelled("Clusters sought (k)").OrAuto().Scored(ratings.Key).By("degradation")},
		kmeans,
		ratings.EICIKeys(&s.model),
		[]study.Key{
			study.Choice(&s.model.EDCNorm, "model.edc_norm", "cells over which EDC takes the lengths in Eq. 2: the shared ones, or each side's own",
				algos.CommonNorm, algos.OwnNorm),
			study.Choice(&s.model.EDCHoles, "model.edc_holes", "what EDC does with a cell of a centroid that no member observed: skips it, or fills it with an arbitrary value",
				algos.SkipHoles, algos.FillHoles),
			study.Choice(&s.dis, "model.dis", "what dis measures: complete profiles against the method's centroids or against its partition's, or the method's own objective",
				disModel, disPartition, disOwn).Labelled("Reading of Dis").Unless(ratings.Key).Scored(ratings.Key).By("degradation", "dis"),
		})
}

func (s *Settings) prepare(in *study.Inputs) (study.Needs, error) {
	if err := s.data.Prepare(in); err != nil {
		return study.Needs{}, err
	}
	return s.needs()
}

// needs checks k, and allows for the most clusters that a method may try.
func (s *Settings) needs() (study.Needs, error) {
	k, most := s.model.K, s.model.K
	if k == study.Auto {
		k, most = s.data.AutoK(), s.data.AutoK()
	}
	if s.data.Path == "" {
		most = max(k, s.data.Cube.Clusters) // the references use the true clusters
	} else if s.model.K == study.Auto {
		most = max(k, min(algos.MostChosenK, s.data.Users/2))
	}
	needs := s.data.Needs(most, s.model.Interpolations)
	if s.data.Generator != study.OwnData {
		needs.Refused = map[string]error{"bayes": errors.New("it knows the law of the built-in generator only")}
	}
	return needs, s.data.CheckK("model.k", k)
}

// Problem is all that a method receives.
type Problem struct {
	// Cells has a row for each user, with values from 0 to 1. A held-out cell looks
	// like any other hole.
	Cells *algos.Sparse
	// Model holds the model keys. If ChooseK is set, its K is only a default, and a
	// method that can choose the number of clusters should.
	Model   algos.ClusterOptions
	ChooseK bool
	// Relevant is the lowest value that the ranking metrics count as relevant, or 0
	// if any is. It comes from score.relevant, and not from the held-out ratings.
	Relevant float32

	training   *ratings.Data // Cells, with what a validation split needs
	autoK      int           // what "auto" means for this data
	autoChoice bool          // and whether it leaves the choice open
}

// Options returns the model keys, with Relevant and the trial's share of the workers.
func (p *Problem) Options(t *study.Trial) algos.ClusterOptions {
	o := p.Model
	o.Relevant, o.Workers = p.Relevant, t.Workers
	return o
}

func (s *Settings) pose(p *Problem) *Problem {
	posed := *p
	posed.Model, posed.ChooseK = s.model, false
	if s.model.K == study.Auto {
		posed.Model.K, posed.ChooseK = p.autoK, p.autoChoice
	}
	return &posed
}

func (s *Settings) problem(d *ratings.Data, observed *algos.Sparse) *Problem {
	return s.pose(&Problem{Cells: observed, autoK: d.AutoK(), autoChoice: d.Labels == nil})
}

func split(t *study.Trial, s *Settings, d *ratings.Data) (*Problem, *Truth, error) {
	parts, err := s.data.Split(t, d)
	if err != nil {
		return nil, nil, err
	}
	p := s.problem(d, parts.Observed)
	p.training, p.Relevant = parts.Training, max(0, parts.Truth.LowestRelevant())
	return p, &Truth{Truth: parts.Truth, model: p.Model, dis: s.dis, spread: s.data.Cube.Spread}, nil
}

func resplit(t *study.Trial, s *Settings, p *Problem) (*Problem, *Truth, error) {
	parts, err := s.data.Resplit(t, p.training)
	if err != nil {
		return nil, nil, err
	}
	smaller := *p
	smaller.Cells, smaller.training, smaller.Relevant = parts.Observed, parts.Training, max(0, parts.Truth.LowestRelevant())
	return &smaller, &Truth{Truth: parts.Truth, model: p.Model, dis: s.dis}, nil
}
