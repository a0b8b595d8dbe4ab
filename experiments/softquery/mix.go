package softquery

import (
	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/algos/factors"
	soft "github.com/cbirlab/cbirlab/algos/softquery"
	"github.com/cbirlab/cbirlab/experiments/study"
)

// factorsStage serves every number of representatives.
var factorsStage = study.NewStage(func(t *study.Trial, x *algos.Sparse) (*factors.Model, error) {
	o := factors.Options{Workers: t.Workers}
	if x.Rows >= manyUsers {
		o.Factors = 15 // a mixture of a few representatives gains little from more, which take over twice as long
	}
	return factors.Fit((*factors.Ratings)(x), o, t.Stream("factors"))
})

func mix(t *study.Trial, p *Problem) (*Answer, error) {
	m, err := p.derive("mix", func() (*soft.SoftModel, error) {
		model, err := factorsStage.Get(t, p.Cells)
		if err != nil {
			return nil, err
		}
		o := p.representing()
		o.Workers = t.Workers
		return soft.NewMix(model, p.Model.Trust.Trusted, o, t.Stream("representatives"))
	})
	if err != nil {
		return nil, err
	}
	a := fromPanels(m.Panel, soft.Mix)
	a.Stored = len(m.Stored.Data) + len(m.Trust)*(1+min(p.Model.Trust.Trusted, m.Stored.Rows))
	a.newcomer = m.System
	return a, nil
}
