package mmm

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/sim"
)

// outsidePattern is a pattern as an outside program sees it.
type outsidePattern struct {
	Query  int     `json:"query"`
	Images []int   `json:"images"`
	Freq   float64 `json:"freq"`
}

func outsidePatterns(trace []retrieval.Pattern) []outsidePattern {
	patterns := make([]outsidePattern, len(trace))
	for k, p := range trace {
		patterns[k] = outsidePattern(p)
	}
	return patterns
}

// outsideAnswer is an outside program's answer. It needs one of its parts.
type outsideAnswer struct {
	Clusters []int   `json:"clusters,omitzero"`
	Shards   []int   `json:"shards,omitzero"`
	Reads    [][]int `json:"reads,omitzero"`
	Rankings [][]int `json:"rankings"`
}

// askMethod is the method of an outside program, which gets the vectors as they are.
func askMethod(t *study.Trial, program study.Program, p *Problem) (*Answer, error) {
	request := struct {
		Features  [][]float32      `json:"features"`
		Database  []int            `json:"database"`
		Databases int              `json:"databases"`
		Trace     []outsidePattern `json:"trace"`
		Queries   []int            `json:"queries"`
		Top       int              `json:"top"`
		Model
	}{slices.Collect(slices.Chunk(p.Index.Features.Data, p.Index.Features.Cols)), p.Index.Database, p.Index.Databases,
		outsidePatterns(p.Train), p.Queries, p.Top, p.Model}
	var a outsideAnswer
	err := t.Ask(program, &request, &a)
	return &Answer{Clusters: a.Clusters, Shards: a.Shards, Reads: a.Reads, Rankings: a.Rankings}, err
}

// askMetric is the metric of an outside program. It may give a number for each test.
func askMetric(t *study.Trial, program study.Program, a *Answer, truth *Truth) ([]study.Score, error) {
	units := study.Units{Count: len(truth.Tests), Real: truth.Real}
	shown := struct {
		Tests    []outsidePattern `json:"tests"`
		Concept  []int            `json:"concept"`
		Database []int            `json:"database"`
	}{outsidePatterns(truth.Tests), append([]int{}, truth.Concept...), truth.Database}
	answer := outsideAnswer{Clusters: a.Clusters, Shards: a.Shards}
	for _, test := range truth.Tests {
		units.Weights, units.Numbers = append(units.Weights, test.Freq), append(units.Numbers, truth.sampled(test.Query))
		answer.Rankings = append(answer.Rankings, append([]int{}, a.Rankings[truth.Place[test.Query]]...))
		if a.Reads != nil {
			answer.Reads = append(answer.Reads, a.Reads[truth.Place[test.Query]])
		}
	}
	return t.AskScore(program, answer, shown, units)
}

// outsideData is what an outside generator returns.
type outsideData struct {
	Features [][]float32 `json:"features"`
	Database []int       `json:"database"`
	Concept  []int       `json:"concept"`
	Patterns [][]int     `json:"patterns"` // each lists its query first
}

func askData(t *study.Trial, program study.Program, _ *Settings) (*Data, error) {
	var reply outsideData
	if err := t.AskData(program, &reply); err != nil {
		return nil, err
	}
	d, err := reply.data()
	if err != nil {
		return nil, fmt.Errorf("bad answer: %w", err)
	}
	return d, nil
}

func (o *outsideData) data() (d *Data, err error) {
	images := len(o.Features)
	if o.Database == nil {
		o.Database = make([]int, images)
	}
	switch {
	case images < 2 || slices.ContainsFunc(o.Features, func(row []float32) bool { return len(row) != len(o.Features[0]) }):
		return nil, errors.New(`"features" must be a table with a row for each of two or more images`)
	case len(o.Database) != images:
		return nil, fmt.Errorf(`"database" has %d entries for %d images`, len(o.Database), images)
	case o.Concept == nil && len(o.Patterns) == 0:
		return nil, errors.New(`it needs "concept", to simulate users from, or a log as "patterns"`)
	case o.Concept != nil && (len(o.Concept) != images || slices.Min(o.Concept) < 0 || slices.Max(o.Concept) >= max(images, sim.MaxConcepts)):
		return nil, fmt.Errorf(`"concept" must have a number from 0 to %d for each of the %d images`, max(images, sim.MaxConcepts)-1, images)
	}
	features := &algos.Matrix{Rows: images, Cols: len(o.Features[0]), Data: slices.Concat(o.Features...)}
	d = new(Data)
	if d.index, err = retrieval.NewImageIndex(&retrieval.Corpus{Features: features, Database: o.Database,
		Databases: slices.Max(o.Database) + 1, TieRank: neutralTieRank(images)}); err != nil {
		return nil, err
	}
	d.Collection = &sim.Collection{Corpus: d.index.Corpus, Concept: o.Concept}
	for k, listed := range o.Patterns {
		if len(listed) == 0 || slices.Min(listed) < 0 || slices.Max(listed) >= images {
			return nil, fmt.Errorf("patterns[%d] must list its query and then any other images, all from 0 to %d", k, images-1)
		}
		d.Log = append(d.Log, retrieval.Pattern{Query: listed[0], Images: distinct(listed), Freq: 1})
	}
	d.Log = sim.MergePatterns(d.Log)
	return d, nil
}
