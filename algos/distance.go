package algos

import (
	"math"

	"github.com/cbirlab/cbirlab/internal/kernel"
)

// Distance is a measure of how far apart two rows are.
type Distance string

// Cosine is 1 − [Similarity]. Euclidean is the mean squared difference.
const (
	Cosine    Distance = "cosine"
	Euclidean Distance = "euclidean"
)

// Similarity returns Σab / √(Σa²·Σb²) for two complete rows of one length
// (Shahabi and Chen, Eq. 2), or 0 if either is all zero.
func Similarity(a, b []float32) float64 {
	ab, aa, bb := kernel.Moments(a, b)
	if aa*bb == 0 {
		return 0
	}
	return ab / math.Sqrt(aa*bb)
}

// Between returns the distance between two complete rows of one length.
func (d Distance) Between(a, b []float32) float64 {
	if d == Cosine {
		return max(0, 1-Similarity(a, b))
	}
	ab, aa, bb := kernel.Moments(a, b)
	return max(0, aa+bb-2*ab) / float64(max(1, len(a)))
}

func squaredLength(row []float32) float64 {
	_, square, _ := kernel.Moments(row, row)
	return square
}

// distanceTerms is one side's part in a distance between complete rows. Both
// kinds have the form bias − a.scale·b.scale·Σab, with bias = a.bias + b.bias.
type distanceTerms struct{ scale, bias float64 }

// terms returns the part of a row that has cols cells whose squares sum to square.
func (d Distance) terms(square float64, cols int) distanceTerms {
	switch {
	case d == Euclidean:
		return distanceTerms{math.Sqrt(2 / float64(cols)), square / float64(cols)}
	case square < kernel.Tiny:
		return distanceTerms{0, 0.5}
	}
	return distanceTerms{1 / math.Sqrt(square), 0.5}
}

// ObservedSimilarities returns Eq. 2 over each row's observed cells only.
func ObservedSimilarities(x *Sparse, centroids *Matrix) *Matrix {
	mem := borrowScratch()
	defer mem.release()
	return observedTable(x, ClusterOptions{Distance: Cosine}, mem).similarities(centroids, mem)
}

func (t *rowTable) similarities(centroids *Matrix, mem *scratch) *Matrix {
	k, out := centroids.Rows, NewMatrix(t.rows, centroids.Rows)
	c, b := t.newCentres(k, mem), t.newBlock(k, mem)
	t.load(c, centroids)
	for from := 0; from < t.rows; from += blockRows {
		rows := t.block(from)
		t.distances(b.dist, c, rows, b.tile)
		kernel.Transpose(out.Data[from*k:], k, b.dist, len(rows), k, min(blockRows, t.rows-from))
	}
	for p, d := range out.Data {
		out.Data[p] = 1 - d
	}
	return out
}
