package mmm

import (
	"cmp"
	"slices"

	"github.com/cbirlab/cbirlab/algos/partition"
	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/experiments/study"
)

// Whatever is built once from the training log is a stage, so every method that
// uses it pays for it, in whichever order the methods run.

// training is the part of a task that a model learns from. Tasks that differ only in
// their queries have the same one.
type training struct {
	index *retrieval.ImageIndex
	log   *[]retrieval.Pattern
}

var modelStage = study.NewStage(func(_ *study.Trial, in training) (*retrieval.MMM, error) {
	return retrieval.NewMMM(in.index, *in.log)
})

// MMM returns the Markov Model Mediator of the task's corpus and training log.
func (task *Task) MMM(t *study.Trial) (*retrieval.MMM, error) {
	return modelStage.Get(t, training{task.Index, cmp.Or(task.shared, &task.Train)})
}

var likelihoodStage = study.NewStage(func(_ *study.Trial, model *retrieval.MMM) (*retrieval.Likelihoods, error) {
	return model.Likelihoods()
})

type similarityInput struct {
	model  *retrieval.MMM
	adjust retrieval.Adjustment
}

var similarityStage = study.NewStage(func(t *study.Trial, in similarityInput) (partition.Links, error) {
	likelihoods, err := likelihoodStage.Get(t, in.model)
	if err != nil {
		return nil, err
	}
	return likelihoods.Similarity(in.adjust)
})

// similarity returns the similarity of every two databases by Eq. 1-3.
func (task *Task) similarity(t *study.Trial, adjust retrieval.Adjustment) (partition.Links, error) {
	model, err := task.MMM(t)
	if err != nil {
		return nil, err
	}
	return similarityStage.Get(t, similarityInput{model, adjust})
}

var coAccessStage = study.NewStage(func(t *study.Trial, task *Task) (partition.Links, error) {
	model, err := task.MMM(t)
	if err != nil {
		return nil, err
	}
	return model.CoAccess(), nil
})

type searcherInput struct {
	model   *retrieval.MMM
	options retrieval.SearchOptions
}

var searcherStage = study.NewStage(func(_ *study.Trial, in searcherInput) (*retrieval.Searcher, error) {
	return in.model.Build(in.options)
})

func (task *Task) searcher(t *study.Trial, o retrieval.SearchOptions) (*retrieval.Searcher, error) {
	model, err := task.MMM(t)
	if err != nil {
		return nil, err
	}
	return searcherStage.Get(t, searcherInput{model, o})
}

type serialInput struct {
	task    *Task
	options retrieval.SearchOptions
	top     int
}

// serialStage ranks the whole corpus for each query.
var serialStage = study.NewStage(func(t *study.Trial, in serialInput) ([][]int, error) {
	return in.task.rank(t, in.options, make([][]int, len(in.task.Queries)), in.top)
})

// rank returns the best images for each of the task's queries, from the databases
// given for it; nil means all.
func (task *Task) rank(t *study.Trial, o retrieval.SearchOptions, databases [][]int, top int) ([][]int, error) {
	searcher, err := task.searcher(t, o)
	if err != nil {
		return nil, err
	}
	queries := make([]retrieval.ImageQuery, len(task.Queries))
	for u, image := range task.Queries {
		queries[u] = retrieval.ImageQuery{Image: image, Databases: databases[u]}
	}
	rankings := make([][]int, 0, len(queries))
	for batch := range slices.Chunk(queries, BatchSize(top)) {
		found, err := searcher.Search(batch, top)
		if err := cmp.Or(err, t.Context.Err()); err != nil {
			return nil, err
		}
		for _, hits := range found {
			ranking := make([]int, len(hits))
			for r, hit := range hits {
				ranking[r] = hit.Image
			}
			rankings = append(rankings, ranking)
		}
	}
	return rankings, nil
}

// BatchSize returns how many queries to search together: enough to be quick, and
// few enough that their hits take little memory.
func BatchSize(top int) int { return max(16, min(1024, 1<<20/top)) }
