package incomplete

import (
	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/study"
)

// popular ranks the items by how many training ratings they have, alike for every
// user. A count is no rating, so it predicts each item's mean.
func popular(t *study.Trial, p *Problem) (*Answer, error) {
	a, err := FromFit(algos.Mean(p.Cells, p.Options(t)))
	if err != nil {
		return nil, err
	}
	counts := make([]float32, p.Cells.Cols)
	for _, item := range p.Cells.Index {
		counts[item]++
	}
	a.Rank = func(out []float32, stride int, users []int32) error {
		for r := range users {
			copy(out[r*stride:], counts)
		}
		return nil
	}
	return a, nil
}
