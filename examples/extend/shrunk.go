package main

import (
	"github.com/cbirlab/cbirlab/experiments/incomplete"
	"github.com/cbirlab/cbirlab/experiments/study"
)

// shrunk is a method with a key of its own. It predicts a cell by its column's
// mean, drawn towards the middle of the scale where few users gave a value.
var shrunk = incomplete.Method{
	MethodInfo: study.MethodInfo{Name: "shrunk", Label: "Shrunk means", Help: "column means, drawn towards 0.5"},
	Fit:        study.WithKeys(shrunkKeys{prior: 2}, (*shrunkKeys).declare, fitShrunk),
}

type shrunkKeys struct{ prior float64 }

func (k *shrunkKeys) declare() []study.Key {
	return []study.Key{study.Float(&k.prior, "prior", 0, 1e6, "imagined users who gave 0.5").AboveLowest()}
}

func fitShrunk(_ *study.Trial, p *incomplete.Problem, k shrunkKeys) (*incomplete.Answer, error) {
	sums, counts := make([]float64, p.Cells.Cols), make([]float64, p.Cells.Cols)
	for at, column := range p.Cells.Index {
		sums[column] += float64(p.Cells.Value[at])
		counts[column]++
	}
	return &incomplete.Answer{Predict: func(_, columns []int32, out []float32) error {
		for i, column := range columns {
			out[i] = float32((sums[column] + k.prior/2) / (counts[column] + k.prior))
		}
		return nil
	}}, nil
}
