package softquery_test

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/algos/softquery"
)

// A user trusts one critic more than another. The second has not seen the last
// image, so the system profile stands in.
func ExampleEq1() {
	hole := float32(math.NaN())
	critics := algos.Observed(&algos.Matrix{Rows: 2, Cols: 3, Data: []float32{
		0.2, 0.8, 0.1,
		0.9, 0.3, hole,
	}})
	system := []float32{0.5, 0.4, 0.6}
	trust := []softquery.Trust{{Evaluator: 0, Confidence: 0.9}, {Evaluator: 1, Confidence: 0.5}}

	answer := make([]float32, 3)
	softquery.Eq1(softquery.NewPanel(system, critics, trust), answer)
	fmt.Printf("%.2f\n", answer)
	// Output: [0.45 0.72 0.30]
}

// Four users of two kinds become two representatives, who answer for the image
// that user 0 has not graded.
func ExampleNewSoftModel() {
	hole := float32(math.NaN())
	x := algos.Observed(&algos.Matrix{Rows: 4, Cols: 3, Data: []float32{
		0.9, 0.1, hole,
		0.8, 0.2, 0.9,
		0.1, 0.9, 0.1,
		0.2, 0.8, 0.1,
	}})
	rng := rand.New(rand.NewPCG(1, 2))
	o := algos.DefaultClusterOptions()
	o.K, o.ELThreshold = 2, 1

	fit, err := algos.EI(x, o, rng)
	if err != nil {
		log.Fatal(err)
	}
	completed, err := algos.Complete(x, fit)
	if err != nil {
		log.Fatal(err)
	}
	representatives, err := completed.Represent(algos.CompletedCloseness, o, rng)
	if err != nil {
		log.Fatal(err)
	}
	model, err := softquery.NewSoftModel(algos.ColumnMeans(x), representatives, softquery.SoftOptions{Trusted: 2, Selectivity: 1}, rng)
	if err != nil {
		log.Fatal(err)
	}
	answer := make([]float32, x.Cols)
	softquery.Softmax(model.Panel(0), answer)
	fmt.Printf("%.2f\n", answer)
	// Output: [0.85 0.15 0.90]
}
