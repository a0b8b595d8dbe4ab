package mmm

import (
	"math/rand/v2"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/experiments/study"
)

// shuffled is a task with its images, databases, patterns and queries in a random
// order. A table is often sorted by concept, and the planted groups by database,
// so a method could read the truth from the first order.
type shuffled struct {
	*Task
	images, databases, queries permutation
}

// permutation has the first place of each shuffled item, and its inverse.
type permutation struct{ order, place []int }

func newPermutation(n int, rng *rand.Rand) permutation {
	p := permutation{order: rng.Perm(n), place: make([]int, n)}
	for place, first := range p.order {
		p.place[first] = place
	}
	return p
}

var shuffleStage = study.NewStage(func(t *study.Trial, task *Task) (s *shuffled, err error) {
	first, rng := task.Index.Corpus, t.Stream("shuffle")
	s = &shuffled{Task: new(Task), images: newPermutation(len(first.Database), rng),
		databases: newPermutation(first.Databases, rng), queries: newPermutation(len(task.Queries), rng)}
	corpus := &retrieval.Corpus{Features: algos.NewMatrix(first.Features.Rows, first.Features.Cols), Databases: first.Databases,
		Database: study.Reordered(s.databases.place, study.Reordered(first.Database, s.images.order))}
	for image, from := range s.images.order {
		copy(corpus.Features.Row(image), first.Features.Row(from))
	}
	s.Queries = study.Reordered(s.images.place, study.Reordered(task.Queries, s.queries.order))
	s.Train = study.Reordered(task.Train, rng.Perm(len(task.Train)))
	for i, p := range s.Train {
		s.Train[i].Query, s.Train[i].Images = s.images.place[p.Query], study.Reordered(s.images.place, p.Images)
		slices.Sort(s.Train[i].Images)
	}
	s.Index, err = retrieval.NewImageIndex(corpus)
	return s, err
})

func shuffle(t *study.Trial, p *Problem) (*Problem, func(*Answer) *Answer, error) {
	s, err := shuffleStage.Get(t, p.Task)
	if err != nil {
		return nil, nil, err
	}
	return p.with(s.Task, p.Model), s.restore, nil
}

func (s *shuffled) restore(a *Answer) *Answer {
	restored := &Answer{Clusters: study.Reordered(a.Clusters, s.databases.place), Rankings: study.Reordered(a.Rankings, s.queries.place)}
	for u, ranking := range restored.Rankings {
		restored.Rankings[u] = study.Reordered(s.images.order, ranking)
	}
	restored.Shards, restored.Reads = study.Reordered(a.Shards, s.images.place), study.Reordered(a.Reads, s.queries.place)
	if a.Route != nil {
		restored.Route = func(image int) ([]int, int, error) {
			databases, outside, err := a.Route(s.images.place[image])
			return study.Reordered(s.databases.order, databases), outside, err
		}
	}
	return restored
}
