package algos_test

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/cbirlab/cbirlab/algos"
)

func ExampleKMeans() {
	points := &algos.Matrix{Rows: 4, Cols: 2, Data: []float32{
		0, 0,
		0, 2,
		9, 2,
		9, 4,
	}}
	o := algos.DefaultClusterOptions()
	o.K, o.Distance = 2, algos.Euclidean
	fit, err := algos.KMeans(points, o, rand.New(rand.NewPCG(1, 2)))
	if err != nil {
		log.Fatal(err)
	}
	for i, c := range fit.Labels {
		fmt.Println(points.Row(i), "is near", fit.Centroids.Row(c))
	}
	// Output:
	// [0 0] is near [0 1]
	// [0 2] is near [0 1]
	// [9 2] is near [9 3]
	// [9 4] is near [9 3]
}

func ExampleEDC() {
	hole := float32(math.NaN())
	ratings := algos.Observed(&algos.Matrix{Rows: 4, Cols: 4, Data: []float32{
		0.9, 0.1, 0.8, hole,
		0.8, 0.2, hole, 0.1,
		0.1, 0.9, hole, 0.9,
		hole, 0.8, 0.2, 0.7,
	}})
	o := algos.DefaultClusterOptions()
	o.K = 2
	fit, err := algos.EDC(ratings, o, rand.New(rand.NewPCG(1, 2)))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("user 1 would give item 2:", fit.Predict(1, 2))
	fmt.Println("user 2 would give item 2:", fit.Predict(2, 2))
	// Output:
	// user 1 would give item 2: 0.8
	// user 2 would give item 2: 0.2
}
