package algos

import (
	"cmp"
	"fmt"
)

// Init is a way to choose the first centroids.
type Init string

// The paper names no seeding. GreedyInit is greedy k-means++ with plain, not
// squared, distances as weights; RandomInit takes distinct rows at random.
const (
	GreedyInit Init = "greedy"
	RandomInit Init = "random"
)

// EDCNorm says over which cells EDC takes the two lengths of Eq. 2.
type EDCNorm string

// CommonNorm takes both over the cells that the two sides share. OwnNorm takes
// each over that side's own cells: the paper's "not normalised" case.
const (
	CommonNorm EDCNorm = "common"
	OwnNorm    EDCNorm = "own"
)

// EDCHoles says what EDC does with a cell of a centroid that no member has observed.
type EDCHoles string

// SkipHoles leaves the cell out of every distance. FillHoles puts an arbitrary
// value there, which is the second remedy of the paper's section 2.3.1.
const (
	SkipHoles EDCHoles = "skip"
	FillHoles EDCHoles = "fill"
)

// Recluster says how EI and EICI cluster after they interpolate.
type Recluster string

// FreshRecluster seeds anew, with restarts. WarmRecluster runs once from the
// cluster means that filled the holes.
const (
	FreshRecluster Recluster = "fresh"
	WarmRecluster  Recluster = "warm"
)

// ClusterOptions configures k-means and the methods built on it. Start from
// [DefaultClusterOptions].
type ClusterOptions struct {
	K        int // clusters, from 1 to the number of rows
	Distance Distance
	Restarts int // runs, of which the one with the lowest objective is kept
	Init     Init
	MaxIter  int // most centroid updates in one run

	ELThreshold    float64 // EL keeps the columns observed in this share of the rows
	ELMinKeep      float64 // and at least this share of the columns
	EDCNorm        EDCNorm
	EDCHoles       EDCHoles // "" means SkipHoles
	Interpolations int      // rounds of interpolating and clustering in EICI
	Recluster      Recluster

	// ClustersOnly says that no prediction is wanted, which spares LOO its latent
	// factors. The labels and centroids are the same either way.
	ClustersOnly bool
	// Relevant is the lowest cell that a ranking should aim at. With 0 any cell will do.
	Relevant float32

	Workers int // goroutines that share one fit; 0 means 1
}

// DefaultClusterOptions returns the settings behind the paper's figures.
func DefaultClusterOptions() ClusterOptions {
	return ClusterOptions{
		K: 6, Distance: Cosine, Restarts: 10, Init: GreedyInit, MaxIter: 50,
		ELThreshold: 0.5, EDCNorm: CommonNorm, EDCHoles: SkipHoles, Interpolations: 2, Recluster: FreshRecluster,
	}
}

// check reports the first option that cannot cluster a table of this shape.
func (o ClusterOptions) check(rows, cols int) error {
	switch {
	case rows < 1 || cols < 1:
		return fmt.Errorf("cannot cluster a table of %d rows and %d columns", rows, cols)
	case o.K < 1 || o.K > rows:
		return fmt.Errorf("k is %d, but %d rows allow 1 to %d clusters", o.K, rows, rows)
	case o.Distance != Cosine && o.Distance != Euclidean:
		return fmt.Errorf("distance is %q; want %q or %q", o.Distance, Cosine, Euclidean)
	case o.Restarts < 1:
		return fmt.Errorf("restarts is %d; want 1 or more", o.Restarts)
	case o.Init != GreedyInit && o.Init != RandomInit:
		return fmt.Errorf("init is %q; want %q or %q", o.Init, GreedyInit, RandomInit)
	case o.MaxIter < 1:
		return fmt.Errorf("max_iter is %d; want 1 or more", o.MaxIter)
	case !(o.ELThreshold >= 0 && o.ELThreshold <= 1):
		return fmt.Errorf("el_threshold is %v; want 0 to 1", o.ELThreshold)
	case !(o.ELMinKeep >= 0 && o.ELMinKeep <= 1):
		return fmt.Errorf("el_min_keep is %v; want 0 to 1", o.ELMinKeep)
	case o.EDCNorm != CommonNorm && o.EDCNorm != OwnNorm:
		return fmt.Errorf("edc_norm is %q; want %q or %q", o.EDCNorm, CommonNorm, OwnNorm)
	case o.EDCHoles != "" && o.EDCHoles != SkipHoles && o.EDCHoles != FillHoles:
		return fmt.Errorf("edc_holes is %q; want %q or %q", o.EDCHoles, SkipHoles, FillHoles)
	case o.Interpolations < 1:
		return fmt.Errorf("interpolations is %d; want 1 or more", o.Interpolations)
	case o.Recluster != FreshRecluster && o.Recluster != WarmRecluster:
		return fmt.Errorf("recluster is %q; want %q or %q", o.Recluster, FreshRecluster, WarmRecluster)
	}
	return checkCentroids(o.K, cols)
}

// checkOn is check for a table with holes, which it also validates.
func (o ClusterOptions) checkOn(x *Sparse) error {
	return cmp.Or(o.check(x.Rows, x.Cols), x.validate())
}

// MaxCentroidCells bounds k times the columns. Centroids are dense however
// sparse the table is, and a fit holds several copies of them.
const MaxCentroidCells = 100_000_000

func checkCentroids(k, cols int) error {
	if most := MaxCentroidCells / max(1, cols); k < 1 || k > most {
		return fmt.Errorf("k is %d, but %d columns allow 1 to %d clusters", k, cols, most)
	}
	return nil
}
