package mmm

import (
	"fmt"

	"github.com/cbirlab/cbirlab/algos/partition"
	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/experiments/study"
)

// Answer is what a method returns. The study derives a route from the
// clusters, and rankings from the route, unless the method gives them.
type Answer struct {
	Clusters []int   // of each database; a query searches the cluster of its own
	Route    Route   // nil if every query reads the whole corpus
	Rankings [][]int // of each query, best first

	anySize bool                 // its clusters may exceed the capacity
	adjust  retrieval.Adjustment // of the method's own keys
	tallies *tallies             // once a metric has counted them
}

// Route gives the databases that a query searches, and the number of other
// images that it reads to choose them.
type Route func(image int) (databases []int, outside int, err error)

func checkAnswer(p *Problem, a *Answer) error {
	database, databases := p.Index.Database, p.Index.Databases
	switch {
	case a == nil || a.Clusters == nil && a.Route == nil && a.Rankings == nil:
		return fmt.Errorf(`the answer has neither "clusters" nor "rankings"`)
	case a.Clusters != nil && len(a.Clusters) != databases:
		return fmt.Errorf(`"clusters" has %d entries for %d databases`, len(a.Clusters), databases)
	case a.Rankings != nil && len(a.Rankings) != len(p.Queries):
		return fmt.Errorf(`"rankings" has %d entries for %d queries`, len(a.Rankings), len(p.Queries))
	}
	sizes := make([]int, databases)
	for d, c := range a.Clusters {
		if c < 0 || c >= databases {
			return fmt.Errorf("clusters[%d] is %d; 0 to %d are allowed", d, c, databases-1)
		}
		sizes[c]++
		if sizes[c] > p.Capacity && !a.anySize {
			return fmt.Errorf("cluster %d has more databases than the capacity, %d", c, p.Capacity)
		}
	}
	listedBy := make([]int32, len(database)) // the last ranking to list each image, from 1
	for u, ranking := range a.Rankings {
		q := p.Queries[u]
		for r, i := range ranking {
			problem := ""
			switch {
			case i < 0 || i >= len(database):
				problem = fmt.Sprintf("but the images run from 0 to %d", len(database)-1)
			case i == q:
				problem = "the query itself"
			case listedBy[i] == int32(u+1):
				problem = "which that ranking has listed already"
			case a.Clusters != nil && a.Clusters[database[i]] != a.Clusters[database[q]]:
				problem = "which lies outside the query's cluster"
			}
			if problem != "" {
				return fmt.Errorf("rankings[%d][%d] is %d, %s", u, r, i, problem)
			}
			listedBy[i] = int32(u + 1)
		}
	}
	return nil
}

// complete fills in what a method has left out.
func complete(t *study.Trial, p *Problem, given *Answer) (a *Answer, err error) {
	a = &Answer{Clusters: given.Clusters, Route: given.Route, Rankings: given.Rankings, adjust: p.Adjust}
	if a.Clusters != nil {
		members := partition.ClusterMembers(a.Clusters)
		a.Route = func(image int) ([]int, int, error) { return members[a.Clusters[p.Index.Database[image]]], 0, nil }
	}
	if a.Rankings == nil {
		a.Rankings, err = p.rank(t, a.Route, p.searchOptions())
	}
	return a, err
}

func (task *Task) rank(t *study.Trial, route Route, o retrieval.SearchOptions) ([][]int, error) {
	model, err := task.MMM(t)
	if err != nil {
		return nil, err
	}
	rankings := make([][]int, len(task.Queries))
	for u, q := range task.Queries {
		if err := t.Context.Err(); err != nil {
			return nil, err
		}
		var databases []int
		if route != nil {
			if databases, _, err = route(q); err != nil {
				return nil, err
			}
		}
		hits, err := model.Search(retrieval.ImageQuery{Image: q}, databases, o)
		if err != nil {
			return nil, err
		}
		rankings[u] = make([]int, len(hits))
		for r, hit := range hits {
			rankings[u][r] = hit.Image
		}
	}
	return rankings, nil
}
