package mmm

import (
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
	a.Rankings, err = task.rank(t, p.searchOptions(), parts, p.Top)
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
