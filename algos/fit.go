package algos

import "math"

// Fit is a method's answer to a table with holes. It predicts a cell by Estimate
// if it has one, and otherwise by the centroid of the row's cluster.
type Fit struct {
	// Labels gives each row's cluster. It is nil if the method does not cluster.
	Labels []int
	// Centroids has one row, without holes, for each cluster. There are fewer than
	// were asked for if the rows do not differ in that many ways.
	Centroids *Matrix
	// Objective is the mean distance from the rows that the method clustered,
	// filled or reduced as it saw fit, to their centroids.
	Objective float64
	// ByPattern says that the clusters tell which cells the rows have, because all
	// the cells are equal. The centroids are then equal too.
	ByPattern bool
	// Estimate, if not nil, predicts a cell in place of the row's centroid.
	Estimate func(row, col int) float32
	// Rank, if not nil, orders the columns for each row in place of Predict. It sets
	// out[r·stride + col] to a score for row rows[r], and a higher score is better.
	// The stride is at least the number of columns, rounded up to a multiple of 16.
	// It is safe for concurrent use.
	Rank func(out []float32, stride int, rows []int32)
}

// Predict returns the method's guess at a cell. It returns NaN if the fit has
// neither an Estimate nor labels and centroids.
func (f *Fit) Predict(row, col int) float32 {
	switch {
	case f.Estimate != nil:
		return f.Estimate(row, col)
	case f.Labels == nil || f.Centroids == nil:
		return float32(math.NaN())
	}
	return f.Centroids.Row(f.Labels[row])[col]
}

// PredictRow sets out[p] to the method's guess at column cols[p] of one row.
func (f *Fit) PredictRow(out []float32, row int, cols []int32) {
	if f.Estimate != nil || f.Labels == nil || f.Centroids == nil {
		for p, col := range cols {
			out[p] = f.Predict(row, int(col))
		}
		return
	}
	centroid := f.Centroids.Row(f.Labels[row])
	for p, col := range cols {
		out[p] = centroid[col]
	}
}
