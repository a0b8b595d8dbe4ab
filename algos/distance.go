package algos

import "math"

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
	var ab, aa, bb float64
	for j, v := range a {
		x, y := float64(v), float64(b[j])
		ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
	}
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
	var sum float64
	for j, v := range a {
		diff := float64(v) - float64(b[j])
		sum += float64(diff * diff)
	}
	return sum / float64(len(a))
}

// similarities returns Eq. 2 between each of rows and each of centroids.
func similarities(rows, centroids *Matrix) *Matrix {
	return observedSimilarities(Observed(rows), centroids)
}

// observedSimilarities is similarities over each row's observed cells only.
func observedSimilarities(x *Sparse, centroids *Matrix) *Matrix {
	out := NewMatrix(x.Rows, centroids.Rows)
	for i := range x.Rows {
		for c := range centroids.Rows {
			out.Row(i)[c] = float32(1 - partial(x, i, centroids.Row(c), DefaultClusterOptions()))
		}
	}
	return out
}
