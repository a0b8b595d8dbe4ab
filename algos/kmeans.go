package algos

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/cbirlab/cbirlab/internal/parallel"
	"github.com/cbirlab/cbirlab/internal/sparse"
)

// KMeans clusters the rows of a complete matrix by Lloyd's algorithm, and keeps
// the best of o.Restarts runs. A centroid is the plain mean of its rows, under
// either distance, and no cluster is left empty. A run that has not converged
// after o.MaxIter updates stops with the labels that made its last centroids.
// From 10,000 rows, if all the runs are within 0.1% of each other after 8 updates,
// only the best two go on.
func KMeans(m *Matrix, o ClusterOptions, rng *rand.Rand) (*Fit, error) {
	return kmeansFrom(m, nil, o, rng)
}

// kmeansFrom is KMeans, or one run from start if that is not nil.
func kmeansFrom(m, start *Matrix, o ClusterOptions, rng *rand.Rand) (*Fit, error) {
	if err := o.check(m.Rows, m.Cols); err != nil {
		return nil, err
	}
	if len(m.Data) != m.Rows*m.Cols {
		return nil, fmt.Errorf("%d cells for %d rows of %d columns", len(m.Data), m.Rows, m.Cols)
	}
	mem := borrowScratch()
	defer mem.release()
	squares := rowSquares(m, mem)
	for i, square := range squares {
		if !(square <= sparse.MaxCell*sparse.MaxCell) {
			if j := slices.IndexFunc(m.Row(i), func(v float32) bool { return !sparse.Usable(v) }); j >= 0 {
				return nil, sparse.CellError(i, j, m.Row(i)[j])
			}
		}
	}
	return denseTable(m, squares, o, mem).fit(start, o, rng, mem), nil
}

// clusterFilled is kmeansFrom on x with its holes filled. x must be valid.
func clusterFilled(x *Sparse, f filling, start *Matrix, o ClusterOptions, rng *rand.Rand) (*Fit, error) {
	if err := o.check(x.Rows, x.Cols); err != nil {
		return nil, err
	}
	mem := borrowScratch()
	defer mem.release()
	return filledTable(x, f, o, mem).fit(start, o, rng, mem), nil
}

// fit clusters complete rows, and adds the centroids.
func (t *rowTable) fit(start *Matrix, o ClusterOptions, rng *rand.Rand, mem *scratch) *Fit {
	search := t
	dense, isDense := t.rowSet.(*denseRows)
	if isDense && start == nil && o.K < t.rows {
		search = dense.fastest(t, o, mem)
	}
	fit := search.cluster(start, o, rng, mem)
	fit.Centroids = t.centroids(fit.Labels, o.K, mem)
	if isDense { // the search measured in float32
		fit.Objective = 0
		for i, c := range fit.Labels {
			fit.Objective += o.Distance.Between(dense.Row(i), fit.Centroids.Row(c))
		}
		fit.Objective /= float64(t.rows)
	}
	return fit
}

// centroids returns the mean of each of k clusters.
func (t *rowTable) centroids(labels []int, k int, mem *scratch) *Matrix {
	centroids := NewMatrix(k, t.width)
	sums, sizes := mem.f64.take(k*t.sumWidth), mem.i32.take(k)
	for i, c := range labels {
		t.add(sums[c*t.sumWidth:], i, 1)
		sizes[c]++
	}
	spare := mem.f64.take(t.width)
	for c, size := range sizes {
		t.mean(centroids.Row(c), sums[c*t.sumWidth:], int(size), spare)
	}
	return centroids
}

// cluster returns the labels and the objective of the best run.
func (t *rowTable) cluster(start *Matrix, o ClusterOptions, rng *rand.Rand, mem *scratch) *Fit {
	fit := &Fit{Labels: make([]int, t.rows), Objective: math.Inf(1)}
	keep := func(a *assignment) {
		if a.objective < fit.Objective {
			fit.Objective = a.objective
			for i := range fit.Labels {
				fit.Labels[i] = int(a.labels[i])
			}
		}
	}
	runs := []*lloydRun{t.newRun(o.K, mem)}
	switch {
	case start != nil:
		a := t.newAssignment(mem)
		t.load(runs[0].centres, start)
		runs[0].assignAll(a)
		runs[0].converge(a, o.MaxIter)
		keep(a)
		return fit
	case o.K == t.rows:
		for i := range fit.Labels {
			fit.Labels[i] = i
		}
		fit.Objective = runs[0].objectiveOf(fit.Labels)
		return fit
	}

	// Each restart has its own random stream and the results are compared in
	// order, so the workers cannot reach the answer.
	batch := make([]*assignment, min(o.Restarts, restartBatch, 1+spareBytes/(4*t.rows*(2+greedyTrials(o.K)))))
	for r := range batch {
		batch[r] = t.newAssignment(mem)
	}
	for len(runs) < min(o.Workers, len(batch), 1+spareBytes/(16*(o.K*t.sumWidth+t.rows))) {
		runs = append(runs, t.newRun(o.K, mem))
	}
	for left := o.Restarts; left > 0; left -= len(batch) {
		starts := batch[:min(left, len(batch))]
		for _, a := range starts {
			a.rng, a.seeds, a.converged = rand.New(rand.NewPCG(rng.Uint64(), rng.Uint64())), a.seeds[:0], false
		}
		if o.Init == GreedyInit {
			t.seedGreedily(starts, o, mem)
			starts = distinctStarts(starts, t.rows, o.K)
		}
		if o.Init == RandomInit {
			parallel.For(len(runs), len(starts), func(worker, r int) { runs[worker].seedAtRandom(starts[r]) })
		}
		for _, a := range race(runs, starts, o.MaxIter) {
			keep(a)
		}
	}
	return fit
}

// Where a table has no clusters, every restart ends with nearly the same objective,
// and takes very long to get there. So on a large table the restarts pause after a
// few updates, and if they are all level, only the best two go on.
const (
	racedRows    = 10_000
	firstUpdates = 8
	levelRatio   = 1.001 // of the worst objective to the best
	finalists    = 2
)

// race takes seeded restarts through Lloyd's algorithm, and returns those that ran to the end.
func race(runs []*lloydRun, starts []*assignment, maxIter int) []*assignment {
	advance := func(updates int) {
		parallel.For(len(runs), len(starts), func(worker, r int) {
			if !starts[r].converged {
				runs[worker].converge(starts[r], updates)
			}
		})
	}
	if runs[0].rows >= racedRows && len(starts) > finalists && maxIter > firstUpdates {
		advance(firstUpdates)
		ranked := slices.SortedStableFunc(slices.Values(starts), func(a, b *assignment) int { return cmp.Compare(a.objective, b.objective) })
		if ranked[len(ranked)-1].objective <= levelRatio*ranked[0].objective {
			starts = ranked[:finalists]
		}
		maxIter -= firstUpdates - 1 // a run that resumes makes its last update again
	}
	advance(maxIter)
	return starts
}

const (
	// restartBatch is the most restarts that are seeded together.
	restartBatch = 16
	// spareBytes is about the most memory spent on seeding restarts together, and
	// again on running them side by side. A very large fit does less of both.
	spareBytes = 256 << 20
)

// distinctStarts drops each start that groups the rows as an earlier one does,
// and so would end where it ends. On well separated data that is most of them.
func distinctStarts(starts []*assignment, rows, k int) (distinct []*assignment) {
	forth, back := make([]int32, k), make([]int32, k) // labels from 1; 0 is not yet paired
	for _, a := range starts {
		same := func(b *assignment) bool {
			clear(forth)
			clear(back)
			for i, c := range a.labels[:rows] {
				if d := b.labels[i]; forth[c] != d+1 {
					if forth[c] != 0 || back[d] != 0 {
						return false
					}
					forth[c], back[d] = d+1, c+1
				}
			}
			return !slices.Contains(forth, 0) // an empty cluster's refill depends on the seeds
		}
		if !slices.ContainsFunc(distinct, same) {
			distinct = append(distinct, a)
		}
	}
	return distinct
}
