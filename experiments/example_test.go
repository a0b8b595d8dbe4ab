package experiments_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cbirlab/cbirlab/experiments"
)

// Run part of a paper's figure in memory, and read its results.
func Example() {
	c, err := experiments.Load("shahabi-fig1a", "data.missing=0.6", "repeats=3", "methods=inp,edc")
	if err != nil {
		log.Fatal(err)
	}
	plan, err := experiments.NewPlan(context.Background(), c, experiments.Options{})
	if err != nil {
		log.Fatal(err)
	}
	results, err := plan.Run(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for _, series := range results.Select(c.Study.Metric("ari"), nil) {
		fmt.Println(c.PointName(series.Point), c.Methods[series.Method].Label, series.Values)
	}
	// Output:
	// data.missing=0.6 InP [1 1 1]
	// data.missing=0.6 EDC [1 1 1]
}
