//go:build linux || darwin

package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/experiments"
	"github.com/cbirlab/cbirlab/experiments/mmm"
	"github.com/cbirlab/cbirlab/sim/dataset"
)

// search times exact search against faiss's flat index. Both sides read the same
// .npy file of 200,000 vectors of 256 values, and find the 10 nearest others to each
// of its first rows. A time runs from opening the file to the last answer. The two
// must find the same neighbours.
func (b *bench) search() error {
	fmt.Println("| ranker | queries | cbirlab, ms | faiss, ms | faiss ÷ cbirlab |\n|---|--:|--:|--:|--:|")
	for _, ranker := range []string{"cosine", "l2"} {
		for _, queries := range []int{1, 1000} {
			if err := b.compareSearches(ranker, queries); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *bench) compareSearches(ranker string, count int) error {
	const top = 10
	path := filepath.Join(b.dir, "vectors.npy")
	var faiss struct {
		Seconds    float64
		Neighbours [][]int
	}
	if err := b.peers.call(&faiss, "search", path, ranker, count, top); err != nil {
		return err
	}

	queries := make([]retrieval.ImageQuery, count)
	for u := range queries {
		queries[u].Image = u
	}
	job := mmm.ImageJob{ImageFiles: dataset.ImageFiles{Vectors: path}, Method: "serial", Sets: []string{"model.ranker=" + ranker}}
	var hits [][]retrieval.Hit
	seconds, err := leastTime(3, func() error {
		search, err := job.Open(context.Background(), experiments.Options{Messages: io.Discard})
		if err == nil {
			hits, err = search.Search(queries, top)
		}
		return err
	})
	if err != nil {
		return err
	}
	missed := count * top
	for u := range hits {
		for _, hit := range hits[u] {
			if slices.Contains(faiss.Neighbours[u], hit.Image) {
				missed--
			}
		}
	}
	if missed > count*top/1000 { // faiss scores in float32, so a near tie may fall the other way
		return fmt.Errorf("%d of the %d neighbours differ from faiss's", missed, count*top)
	}
	fmt.Printf("| `%s` | %d | %.0f | %.0f | %.1f |\n", ranker, count, 1000*seconds, 1000*faiss.Seconds, faiss.Seconds/seconds)
	return nil
}
