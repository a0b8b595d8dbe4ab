package algos

// Fit is a method's answer to a table with holes.
type Fit struct {
	// Labels gives each row's cluster. It is nil if the method does not cluster.
	Labels []int
	// Centroids has one row, without holes, for each cluster.
	Centroids *Matrix
	// Objective is the mean distance from the rows that the method clustered,
	// filled or reduced as it saw fit, to their centroids.
	Objective float64
	// Estimate, if not nil, predicts a cell in place of the row's centroid.
	Estimate func(row, col int) float32
}

// Predict returns the method's guess at a cell.
func (f *Fit) Predict(row, col int) float32 {
	if f.Estimate != nil {
		return f.Estimate(row, col)
	}
	return f.Centroids.Row(f.Labels[row])[col]
}
