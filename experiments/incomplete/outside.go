package incomplete

import (
	"errors"
	"fmt"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/ratings"
	"github.com/cbirlab/cbirlab/experiments/study"
)

type fitRequest struct {
	ratings.RequestCells
	K        int            `json:"k"`
	Distance algos.Distance `json:"distance"`
}

// fitAnswer needs one of its parts. The harness derives the others.
type fitAnswer struct {
	Labels    []ratings.AnswerNumber   `json:"labels"`    // for each user, from 0 to k-1
	Centroids [][]ratings.AnswerNumber `json:"centroids"` // k by cells
	Filled    [][]ratings.AnswerNumber `json:"filled"`    // users by cells
}

func askMethod(t *study.Trial, program study.Program, p *Problem) (*Answer, error) {
	var reply fitAnswer
	if err := t.Ask(program, fitRequest{ratings.RequestCellsOf(p.Cells), p.Model.K, p.Model.Distance}, &reply); err != nil {
		return nil, err
	}
	a, err := reply.answer(p)
	if err != nil {
		return nil, fmt.Errorf("bad answer: %w", err)
	}
	return a, nil
}

func (a *fitAnswer) answer(p *Problem) (*Answer, error) {
	labels, labelsErr := a.labels(p.Cells.Rows, p.Model.K)
	centroids, centroidsErr := ratings.AnswerMatrix("centroids", a.Centroids, p.Model.K, p.Cells.Cols)
	filled, filledErr := ratings.AnswerMatrix("filled", a.Filled, p.Cells.Rows, p.Cells.Cols)
	return &Answer{Labels: labels, Centroids: centroids, Filled: filled}, errors.Join(labelsErr, centroidsErr, filledErr)
}

func (a *fitAnswer) labels(users, k int) ([]int, error) {
	if a.Labels == nil {
		return nil, nil
	}
	if len(a.Labels) != users {
		return nil, fmt.Errorf(`"labels" has %d entries; want %d, one for each user`, len(a.Labels), users)
	}
	labels := make([]int, users)
	for user, x := range a.Labels {
		if labels[user] = int(x); ratings.AnswerNumber(labels[user]) != x || x < 0 || labels[user] >= k {
			return nil, fmt.Errorf("labels[%d] is not a whole number from 0 to %d", user, k-1)
		}
	}
	return labels, nil
}
