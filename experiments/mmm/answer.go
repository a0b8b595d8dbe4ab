package mmm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/cbirlab/cbirlab/algos/partition"
	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/experiments/study"
)

// Answer is what a method returns. It says what each query reads in one of three
// ways: by Clusters, by a Route, or by Shards and Reads. With none of them a query
// reads the whole corpus. If it has no Rankings, the problem's ranker ranks what
// each query reads.
type Answer struct {
	Clusters []int // of each database; a query reads the cluster of its own
	Route    Route
	Shards   []int   // of each image, from 0
	Reads    [][]int // for each query, the shards that it reads
	Rankings [][]int // of each query, best first

	anySize bool // its clusters may exceed the capacity

	// The study fills these in.
	read     []int                // the number of images that each query reads
	adjust   retrieval.Adjustment // of the method's own keys
	accuracy accuracies           // once a metric has counted them
}

// Route gives the databases that a query searches, or nil for all, and the number
// of other images that it reads to choose them.
type Route func(image int) (databases []int, outside int, err error)

func checkAnswer(p *Problem, a *Answer) error {
	switch {
	case a == nil || a.Clusters == nil && a.Route == nil && a.Shards == nil && a.Reads == nil && a.Rankings == nil:
		return errors.New(`the answer has neither "clusters" nor "shards" nor "rankings"`)
	case (a.Shards == nil) != (a.Reads == nil):
		return errors.New(`"shards" and "reads" go together: a shard for each image, and the shards that each query reads`)
	case a.Shards != nil && (a.Clusters != nil || a.Route != nil):
		return errors.New(`the answer has both "shards" and "clusters"; give one of them`)
	}
	if err := cmp.Or(checkClusters(p, a), checkShards(p, a)); err != nil {
		return err
	}
	return checkRankings(p, a)
}

func checkClusters(p *Problem, a *Answer) error {
	databases := p.Index.Databases
	if a.Clusters != nil && len(a.Clusters) != databases {
		return fmt.Errorf(`"clusters" has %d entries for %d databases`, len(a.Clusters), databases)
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
	return nil
}

func checkShards(p *Problem, a *Answer) error {
	if a.Shards == nil {
		return nil
	}
	images := len(p.Index.Database)
	shards, why := max(images, retrieval.MaxDatabases), ""
	if a.Rankings == nil {
		shards, why = retrieval.MaxDatabases, ` in an answer without "rankings"`
	}
	switch {
	case len(a.Shards) != images:
		return fmt.Errorf(`"shards" has %d entries for %d images`, len(a.Shards), images)
	case len(a.Reads) != len(p.Queries):
		return fmt.Errorf(`"reads" has %d entries for %d queries`, len(a.Reads), len(p.Queries))
	}
	outside := func(shard int) bool { return shard < 0 || shard >= shards }
	if i := slices.IndexFunc(a.Shards, outside); i >= 0 {
		return fmt.Errorf("shards[%d] is %d; 0 to %d are allowed%s", i, a.Shards[i], shards-1, why)
	}
	for u, reads := range a.Reads {
		if v := slices.IndexFunc(reads, outside); v >= 0 {
			return fmt.Errorf("reads[%d][%d] is %d; 0 to %d are allowed%s", u, v, reads[v], shards-1, why)
		}
	}
	return nil
}

func checkRankings(p *Problem, a *Answer) error {
	if a.Rankings == nil {
		return nil
	}
	if len(a.Rankings) != len(p.Queries) {
		return fmt.Errorf(`"rankings" has %d entries for %d queries`, len(a.Rankings), len(p.Queries))
	}
	database := p.Index.Database
	listedBy := make([]int32, len(database)) // the last ranking to list each image, from 1
	for u, ranking := range a.Rankings {
		q := p.Queries[u]
		var reads []int
		if a.Shards != nil {
			reads = distinct(a.Reads[u])
		}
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
			case a.Shards != nil && !holds(reads, a.Shards[i]):
				problem = "which lies in a shard that the query does not read"
			}
			if problem != "" {
				return fmt.Errorf("rankings[%d][%d] is %d, %s", u, r, i, problem)
			}
			listedBy[i] = int32(u + 1)
		}
	}
	return nil
}

// distinct returns each number of a list once, in rising order. It is never nil.
func distinct(list []int) []int {
	sorted := append([]int{}, list...)
	slices.Sort(sorted)
	return slices.Compact(sorted)
}

func holds(sorted []int, x int) bool {
	_, found := slices.BinarySearch(sorted, x)
	return found
}

// complete works out what each query reads, and ranks it unless the method has.
func complete(t *study.Trial, p *Problem, given *Answer) (a *Answer, err error) {
	a = &Answer{Clusters: given.Clusters, Route: given.Route, Shards: given.Shards, Reads: given.Reads, Rankings: given.Rankings,
		read: make([]int, len(p.Queries)), adjust: p.Adjust}
	if a.Clusters != nil {
		members := partition.ClusterMembers(a.Clusters)
		a.Route = func(image int) ([]int, int, error) { return members[a.Clusters[p.Index.Database[image]]], 0, nil }
	}
	// parts lists the databases or shards that each query reads, and sizes their images.
	parts, sizes := make([][]int, len(p.Queries)), p.Index.Sizes
	if a.Shards != nil {
		sizes = shardSizes(a)
	}
	for u, q := range p.Queries {
		switch {
		case a.Shards != nil:
			parts[u] = distinct(a.Reads[u])
		case a.Route != nil:
			if parts[u], a.read[u], err = a.Route(q); err != nil {
				return nil, err
			}
		}
		if parts[u] == nil {
			a.read[u] = len(p.Index.Database)
		}
		for _, part := range parts[u] {
			if part < 0 || part >= len(sizes) {
				return nil, fmt.Errorf("the route of image %d names database %d of %d", q, part, len(sizes))
			}
			a.read[u] += sizes[part]
		}
	}
	if a.Rankings != nil || p.unranked {
		return a, nil
	}
	task := p.Task
	if a.Shards != nil {
		if task, err = task.inShards(a.Shards, len(sizes)); err != nil {
			return nil, err
		}
	}
	a.Rankings, err = searcherInput{task, p.searchOptions()}.rank(t, parts, p.Top)
	return a, err
}

// shardSizes counts the images of each shard that the answer names.
func shardSizes(a *Answer) []int {
	sizes := make([]int, 1+slices.Max(slices.Concat(append([][]int{a.Shards}, a.Reads...)...)))
	for _, shard := range a.Shards {
		sizes[shard]++
	}
	return sizes
}

// inShards returns the task with the shards as its databases.
func (task *Task) inShards(shard []int, shards int) (*Task, error) {
	corpus := *task.Index.Corpus
	corpus.Database, corpus.Databases = shard, shards
	index, err := retrieval.NewImageIndex(&corpus)
	return &Task{Index: index, Train: task.Train, Queries: task.Queries}, err
}
