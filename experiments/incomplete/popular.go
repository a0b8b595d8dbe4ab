package incomplete

import (
	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/ratings"
	"github.com/cbirlab/cbirlab/experiments/study"
)

// popular ranks the items by how many training ratings they have, alike for every
// user. A count is no rating, so it predicts each item's mean.
func popular(t *study.Trial, p *Problem) (*Answer, error) {
	a, err := FromFit(algos.Mean(p.Cells, p.Options(t)))
	if err != nil {
		return nil, err
	}
	a.Rank = ratings.RankByPopularity(p.Cells)
	return a, nil
}
