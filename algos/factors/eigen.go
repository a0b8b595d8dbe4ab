package factors

import (
	"cmp"
	"math"
	"slices"
)

// eigen returns the eigenvalues of a symmetric n by n matrix in falling order,
// and a matrix with the eigenvectors as its columns. It overwrites a. It uses
// Jacobi's rotations, and not a library, to give the same bits on every processor.
func eigen(a []float64, n int) (values []float64, vectors matrix) {
	const mostPasses, precision = 30, 1e-7
	basis, trace := make([]float64, n*n), 0.0 // an eigenvector in each row
	for i := range n {
		basis[i*n+i] = 1
		trace += a[i*n+i]
	}
	for pass, done := 0, false; pass < mostPasses && !done; pass++ {
		done = true
		for p := range n {
			for q := range p {
				pp, qq, pq := a[p*n+p], a[q*n+q], a[p*n+q]
				if math.Abs(pq) <= precision*trace {
					continue
				}
				done = false
				theta := (qq - pp) / (2 * pq)
				tan := math.Copysign(1, theta) / (math.Abs(theta) + math.Sqrt(float64(theta*theta)+1))
				rotate(basis[p*n:][:n], basis[q*n:][:n], tan)
				rotate(a[p*n:][:n], a[q*n:][:n], tan)
				a[p*n+p], a[q*n+q], a[p*n+q], a[q*n+p] = pp-float64(tan*pq), qq+float64(tan*pq), 0, 0
				for i := range n {
					a[i*n+p], a[i*n+q] = a[p*n+i], a[q*n+i]
				}
			}
		}
	}
	order := slices.Clone(counting[:n])
	diagonal := func(i int32) float64 { return a[int(i)*(n+1)] }
	slices.SortStableFunc(order, func(i, j int32) int { return cmp.Compare(diagonal(j), diagonal(i)) })
	vectors = newMatrix(n, n)
	for c, i := range order {
		values = append(values, max(0, diagonal(i)))
		for r, x := range basis[int(i)*n:][:n] {
			vectors.row(r)[c] = float32(x)
		}
	}
	return values, vectors
}

// rotate turns two vectors through the angle with the given tangent.
func rotate(x, y []float64, tan float64) {
	cos := 1 / math.Sqrt(float64(tan*tan)+1)
	sin := tan * cos
	for i := range x {
		x[i], y[i] = float64(cos*x[i])-float64(sin*y[i]), float64(sin*x[i])+float64(cos*y[i])
	}
}
