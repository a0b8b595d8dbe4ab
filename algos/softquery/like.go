package softquery

import (
	"math"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/algos/features"
	"github.com/cbirlab/cbirlab/internal/kernel"
)

// An Algorithm is an evaluator that works out, on demand, how far each image belongs
// to the class of those like an example (Shahabi and Chen, sections 2.1 and 3.1.2).
type Algorithm struct {
	Name     string
	Aspect   string // what it compares: "colour", "texture" or "features"
	distance func(a, b []float32) float64
}

// PhotoAlgorithms compare rows that hold the 19 features of package features, and
// VectorAlgorithms rows of any kind.
var (
	PhotoAlgorithms = []Algorithm{
		{"colour-l1", "colour", func(a, b []float32) float64 { return apart(colours(a), colours(b), a, b, absolute) }},
		{"colour-cosine", "colour", func(a, b []float32) float64 { return cosineDistance(colours(a), colours(b)) }},
		{"texture-l1", "texture", func(a, b []float32) float64 { return apart(textures(a), textures(b), a, b, absolute) }},
		{"texture-ratio", "texture", func(a, b []float32) float64 { return apart(textures(a), textures(b), a, b, relative) }},
	}
	VectorAlgorithms = []Algorithm{
		{"features-l2", "features", func(a, b []float32) float64 { return math.Sqrt(algos.Euclidean.Between(a, b)) }},
		{"features-cosine", "features", cosineDistance},
	}
)

func colours(row []float32) []float32  { return row[:features.ImageColours] }
func textures(row []float32) []float32 { return row[features.ImageColours:] }

func absolute(x, y float64) float64 { return math.Abs(x - y) }

// relative is a term of the Canberra distance.
func relative(x, y float64) float64 {
	if x == y {
		return 0
	}
	return math.Abs(x-y) / (math.Abs(x) + math.Abs(y))
}

// apart sums the terms of two parts of the rows a and b. A photo's row was divided
// by its sum, so each part is first divided by its row's colours. That undoes the
// scaling, and keeps texture out of colour.
func apart(partA, partB, a, b []float32, term func(x, y float64) float64) (distance float64) {
	scaleA, scaleB := colourScale(a), colourScale(b)
	for f, x := range partA {
		distance += term(float64(float64(x)*scaleA), float64(float64(partB[f])*scaleB))
	}
	return distance
}

func colourScale(row []float32) float64 {
	sum := 0.0
	for _, share := range colours(row) {
		sum += float64(share)
	}
	if sum <= 0 {
		return 1
	}
	return 1 / sum
}

func cosineDistance(a, b []float32) float64 {
	ab, aa, bb := kernel.Moments(a, b)
	if aa == 0 || bb == 0 {
		return 1
	}
	return max(0, 1-ab/math.Sqrt(aa*bb))
}

// Memberships returns how far each row is like the example: 4^(−d/m), where d is
// its distance and m the mean distance of all the rows. So every algorithm gives 1
// to a copy, 1/2 at half the mean distance and 1/4 at the mean, and their
// memberships can be weighed against each other.
func (a Algorithm) Memberships(rows *algos.Matrix, example []float32) []float32 {
	distances, mean := make([]float64, rows.Rows), 0.0
	for i := range distances {
		distances[i] = a.distance(example, rows.Row(i))
		mean += distances[i] / float64(rows.Rows)
	}
	memberships := make([]float32, rows.Rows)
	for i, d := range distances {
		memberships[i] = 1
		if d > 0 {
			memberships[i] = float32(math.Exp2(-2 * d / mean))
		}
	}
	return memberships
}
