package algos

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// The five ways of Shahabi and Chen to cluster profiles that have holes. Each
// method's start, when it is not nil, replaces the seeding of its first k-means.

// InP fills each hole with its column's mean, and clusters.
func InP(x *Sparse, o ClusterOptions, rng *rand.Rand) (*Fit, error) {
	return x.joinTwins(inp(x, nil, o, rng))
}

func inp(x *Sparse, start *Matrix, o ClusterOptions, rng *rand.Rand) (*Fit, error) {
	if err := o.checkOn(x); err != nil {
		return nil, err
	}
	means := &Matrix{Rows: 1, Cols: x.Cols, Data: ColumnMeans(x)}
	return clusterFilled(x, filling{shared: means}, start, o, rng)
}

// EL eliminates the columns that few rows have, and clusters the others as InP
// does. In an eliminated column every centroid takes the column's mean.
func EL(x *Sparse, o ClusterOptions, rng *rand.Rand) (*Fit, error) {
	return x.joinTwins(el(x, nil, o, rng))
}

func el(x *Sparse, start *Matrix, o ClusterOptions, rng *rand.Rand) (*Fit, error) {
	if err := o.checkOn(x); err != nil {
		return nil, err
	}
	kept := keptColumns(x, o)
	means := &Matrix{Rows: 1, Cols: x.Cols, Data: ColumnMeans(x)}
	if start != nil {
		start = start.columns(kept)
	}
	fit, err := clusterFilled(x.columns(kept), filling{shared: means.columns(kept)}, start, o, rng)
	if err != nil {
		return nil, err
	}
	centroids := NewMatrix(o.K, x.Cols)
	for c := range o.K {
		row := centroids.Row(c)
		copy(row, means.Data)
		for p, v := range fit.Centroids.Row(c) {
			row[kept[p]] = v
		}
	}
	fit.Centroids = centroids
	return fit, nil
}

// keptColumns returns the columns that EL keeps, in rising order. The paper
// gives no threshold: this is its most literal reading.
func keptColumns(x *Sparse, o ClusterOptions) []int {
	count, order := make([]int, x.Cols), make([]int, x.Cols)
	for _, j := range x.Index {
		count[j]++
	}
	enough, keep := CeilShare(o.ELThreshold, x.Rows), 0
	for j, n := range count {
		order[j] = j
		if n >= enough {
			keep++
		}
	}
	keep = min(x.Cols, max(keep, 2, CeilShare(o.ELMinKeep, x.Cols)))
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(count[b]-count[a], a-b) })
	slices.Sort(order[:keep])
	return order[:keep]
}

// CeilShare returns ⌈share·n⌉, allowing for rounding: 0.07·100 is 7, not 8.
func CeilShare(share float64, n int) int {
	return int(math.Ceil(float64(share*float64(n)) - 1e-9))
}

// EDC clusters the table as it is, measuring each distance over the cells that
// both sides have. Holes left in the centroids take the column's mean. Under
// [FillHoles] they hold arbitrary values instead, from the start to the end.
func EDC(x *Sparse, o ClusterOptions, rng *rand.Rand) (*Fit, error) {
	return x.joinTwins(edc(x, nil, o, rng))
}

func edc(x *Sparse, start *Matrix, o ClusterOptions, rng *rand.Rand) (*Fit, error) {
	if err := o.checkOn(x); err != nil {
		return nil, err
	}
	mem := borrowScratch()
	defer mem.release()
	if o.EDCHoles == FillHoles {
		return observedTableWith(x, arbitraryRow(x, rng), o, mem).fit(start, o, rng, mem), nil
	}
	fit := observedTable(x, o, mem).cluster(start, o, rng, mem)
	fit.Centroids = clusterMeans(x, fit.Labels, o.K)
	return fit, nil
}

// arbitraryRow draws a value for each column, uniformly between the lowest and
// the highest observed cell. The paper does not say which values it means.
func arbitraryRow(x *Sparse, rng *rand.Rand) []float32 {
	low, high := float32(0), float32(1)
	if len(x.Value) > 0 {
		low, high = slices.Min(x.Value), slices.Max(x.Value)
	}
	row := make([]float32, x.Cols)
	for j := range row {
		row[j] = notHole(low + float32((high-low)*rng.Float32()))
	}
	return row
}

// EI runs [EL] and then [Reinterpolate].
func EI(x *Sparse, o ClusterOptions, rng *rand.Rand) (*Fit, error) {
	o.Interpolations = 1
	return EICI(x, o, rng)
}

// EICI runs [EL] and then [Reinterpolate] o.Interpolations times.
func EICI(x *Sparse, o ClusterOptions, rng *rand.Rand) (*Fit, error) {
	if err := o.checkOn(x); err != nil {
		return nil, err
	}
	return EICIBySteps(x, o, o.Interpolations, func(s Step) (*Fit, error) { return s.Run(rng) })
}

// Step is one clustering within EICI. Steps can be compared, so a caller can
// keep the result of one for every method that has it.
type Step struct {
	Round   int // 0 is EL, and each later round an interpolation
	Cells   *Sparse
	Earlier *Fit // of the round before
	Options ClusterOptions
}

// Run carries out the step.
func (s Step) Run(rng *rand.Rand) (*Fit, error) {
	if s.Round == 0 {
		return EL(s.Cells, s.Options, rng)
	}
	return Reinterpolate(s.Cells, s.Earlier, s.Options, rng)
}

// EICIBySteps has run carry out EL and then so many interpolations.
func EICIBySteps(x *Sparse, o ClusterOptions, interpolations int, run func(Step) (*Fit, error)) (fit *Fit, err error) {
	o.Interpolations = 1 // no step reads it
	for round := 0; round <= interpolations && err == nil; round++ {
		fit, err = run(Step{Round: round, Cells: x, Earlier: fit, Options: o})
	}
	return fit, err
}

// Reinterpolate fills each hole with the mean of its row's cluster in an
// earlier fit of at most o.K clusters, and clusters the result.
func Reinterpolate(x *Sparse, earlier *Fit, o ClusterOptions, rng *rand.Rand) (*Fit, error) {
	if err := o.checkOn(x); err != nil {
		return nil, err
	}
	if err := checkLabels(earlier.Labels, x.Rows, o.K); err != nil {
		return nil, err
	}
	means := clusterMeans(x, earlier.Labels, o.K)
	var start *Matrix
	if o.Recluster == WarmRecluster {
		start = means
	}
	return x.joinTwins(clusterFilled(x, filling{shared: means, labels: earlier.Labels}, start, o, rng))
}

// Oracle is the reference that knows each row's true group, numbered from 0.
// Its centroids are the groups' [ClusterMeans], and its objective is EDC's.
// It does not use o.K.
func Oracle(x *Sparse, labels []int, o ClusterOptions) (*Fit, error) {
	o.K = 1
	for _, c := range labels {
		o.K = max(o.K, c+1)
	}
	if err := o.checkOn(x); err != nil {
		return nil, err
	}
	if err := checkLabels(labels, x.Rows, o.K); err != nil {
		return nil, err
	}
	mem := borrowScratch()
	defer mem.release()
	r := observedTable(x, o, mem).newRun(o.K, mem)
	return &Fit{Labels: slices.Clone(labels), Centroids: clusterMeans(x, labels, o.K), Objective: r.objectiveOf(labels)}, nil
}
