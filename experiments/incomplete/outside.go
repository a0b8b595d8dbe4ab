package incomplete

import (
	"cmp"
	"fmt"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/ratings"
	"github.com/cbirlab/cbirlab/experiments/study"
)

var outside = study.Outside[Settings, *ratings.Data, *Problem, *Answer, *Truth]{Data: ratings.AskData[Settings], Method: askMethod, Metric: askMetric,
	Reads: ratings.KMeansReads}

type fitRequest struct {
	ratings.RequestCells
	K        int            `json:"k"`
	Distance algos.Distance `json:"distance"`
	Relevant float32        `json:"relevant"`
}

// fitReply needs one of its parts. The harness derives the others.
type fitReply struct {
	ratings.Reply
	Labels    []int       `json:"labels"`    // for each user, from 0 to k-1
	Centroids [][]float32 `json:"centroids"` // k by cells
}

func askMethod(t *study.Trial, program study.Program, p *Problem) (*Answer, error) {
	var reply fitReply
	if err := t.Ask(program, fitRequest{ratings.RequestCellsOf(p.Cells), p.Model.K, p.Model.Distance, p.Relevant}, &reply); err != nil {
		return nil, err
	}
	predictions, predictionsErr := reply.Check(t, program, p.Cells)
	centroids, centroidsErr := ratings.AnswerMatrix("centroids", reply.Centroids, p.Model.K, p.Cells.Cols, 0)
	if err := cmp.Or(centroidsErr, predictionsErr); err != nil {
		return nil, fmt.Errorf("bad answer: %w", err)
	}
	return &Answer{Labels: reply.Labels, Centroids: centroids, Filled: predictions.Filled, Predict: predictions.Predict, Rank: predictions.Rank}, nil
}

func askMetric(t *study.Trial, program study.Program, a *Answer, truth *Truth) ([]study.Score, error) {
	clusters, err := a.Clusters(t)
	if err != nil {
		return nil, err
	}
	s, err := a.Scoring(t, truth)
	if err != nil {
		return nil, err
	}
	return s.AskMetric(t, program, clusters)
}
