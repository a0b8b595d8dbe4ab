package retrieval_test

import (
	"fmt"
	"log"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/algos/partition"
	"github.com/cbirlab/cbirlab/algos/retrieval"
)

func ExampleMMM() {
	index, err := retrieval.NewImageIndex(&retrieval.Corpus{
		Features:  &algos.Matrix{Rows: 5, Cols: 2, Data: []float32{0.5, 0.5, 0.6, 0.4, 0.25, 0.75, 0.9, 0.1, 0.5, 0.5}},
		Database:  []int{0, 1, 2, 3, 0},
		Databases: 4,
	})
	if err != nil {
		log.Fatal(err)
	}
	model, err := retrieval.NewMMM(index, []retrieval.Pattern{{Query: 0, Images: []int{0, 2}, Freq: 3}, {Query: 1, Images: []int{1, 3}, Freq: 1}})
	if err != nil {
		log.Fatal(err)
	}
	labels, err := model.CoAccess().Refined(2)
	if err != nil {
		log.Fatal(err)
	}
	clusters := partition.ClusterMembers(labels)
	fmt.Println("clusters:", clusters)

	searcher, err := model.Build(retrieval.SearchOptions{Ranker: retrieval.RankMMM})
	if err != nil {
		log.Fatal(err)
	}
	// Image 4 is a copy of the query, but users accessed image 2 with it.
	hits, err := searcher.Search([]retrieval.ImageQuery{{Image: 0, Databases: clusters[0]}}, 10)
	if err != nil {
		log.Fatal(err)
	}
	for _, hit := range hits[0] {
		fmt.Println(hit.Image, hit.Score)
	}
	// Output:
	// clusters: [[0 2] [1 3]]
	// 2 0.375
	// 4 0
}
