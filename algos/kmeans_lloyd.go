package algos

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/cbirlab/cbirlab/internal/kernel"
)

// An assignment is the state of one restart.
type assignment struct {
	rng       *rand.Rand
	seeds     []int32
	labels    []int32   // each row's nearest centre
	near      []float32 // and its distance from it
	objective float64
	converged bool // no further update would change a label
}

func (t *rowTable) newAssignment(mem *scratch) *assignment {
	return &assignment{labels: mem.i32.take(len(t.index)), near: mem.f32.take(len(t.index))}
}

// A lloydRun holds what one worker needs to take one restart after another
// through Lloyd's algorithm.
type lloydRun struct {
	*rowTable
	centres *centres
	rowBlock

	member  []int32   // the cluster whose sum holds each row, or -1
	sums    []float64 // of each cluster's rows, kept up from the rows that move
	sizes   []int32
	changed []bool // the clusters whose centres lag behind their sums
	movers  []int32
	spare   []float64
	stale   bool // some of the assignment's distances are out of date

	// Hamerly's bound (2010). The square root of either distance is a metric, so
	// a row whose second centre was margin further away than its own keeps its
	// label until the centres have drifted that far. margin is nil if unused.
	margin, drift, before []float32
	due                   []int32
}

func (t *rowTable) newRun(k int, mem *scratch) *lloydRun {
	r := &lloydRun{
		rowTable: t, centres: t.newCentres(k, mem), rowBlock: t.newBlock(k, mem),
		member: mem.i32.take(t.rows), sums: mem.f64.take(k * t.sumWidth), sizes: mem.i32.take(k),
		changed: make([]bool, k), movers: mem.i32.take(t.rows), spare: mem.f64.take(t.width),
	}
	if t.metric != "" {
		r.margin, r.drift, r.before = mem.f32.take(t.rows), mem.f32.take(k), mem.f32.take(t.width)
		r.due = mem.i32.take(blockRows)
	}
	return r
}

// converge alternates updates and assignments, from a first assignment, until
// no label changes or the centres have been updated maxIter times. It sets the objective.
func (r *lloydRun) converge(a *assignment, maxIter int) {
	r.reset()
	var checkpoint []int32
	a.converged = true
	for updates := 1; r.move(a); updates++ {
		r.update()
		if updates == maxIter || slices.Equal(checkpoint, r.member) {
			a.converged = false
			break
		}
		if isCheckpoint(updates) {
			checkpoint = slices.Clone(r.member)
		}
		r.assign(a)
	}
	a.objective = r.objective(a)
}

// isCheckpoint reports whether a long iteration should remember its state at this
// step, and stop if it comes back there (Brent's cycle detection). Tied rows can
// trade places for ever, and a plain mean need not lower the cosine objective.
func isCheckpoint(step int) bool { return step >= 64 && step&(step-1) == 0 }

// objectiveOf returns the objective of the given clusters.
func (r *lloydRun) objectiveOf(clusters []int) float64 {
	a := &assignment{labels: make([]int32, r.rows), near: make([]float32, r.rows)}
	r.reset()
	for i, c := range clusters {
		a.labels[i] = int32(c)
		r.sizes[c]++
		r.moveRow(i, int32(c))
	}
	r.update()
	return r.objective(a)
}

func (r *lloydRun) reset() {
	for i := range r.member {
		r.member[i] = -1
	}
	clear(r.sums)
	clear(r.sizes)
	clear(r.margin)
	r.stale = false
}

// move brings the sums into line with the labels, and reports whether any row moved.
func (r *lloydRun) move(a *assignment) bool {
	movers, labels := r.movers[:0], a.labels[:len(r.member)]
	for i, from := range r.member {
		if to := labels[i]; to != from {
			movers = append(movers, int32(i))
			r.sizes[to]++
			if from >= 0 {
				r.sizes[from]--
			}
		}
	}
	for c, size := range r.sizes {
		if size == 0 {
			movers = append(movers, r.refill(a, int32(c)))
		}
	}
	for _, i := range movers {
		if labels[i] != r.member[i] {
			r.moveRow(int(i), labels[i])
		}
	}
	return slices.Contains(r.changed, true)
}

func (r *lloydRun) moveRow(i int, to int32) {
	if from := r.member[i]; from >= 0 {
		r.add(r.sums[int(from)*r.sumWidth:], i, -1)
		r.changed[from] = true
	}
	r.add(r.sums[int(to)*r.sumWidth:], i, 1)
	r.changed[to], r.member[i] = true, to
}

// refill gives an empty cluster the row that is farthest from its centre, among
// the clusters of two or more, and returns that row.
func (r *lloydRun) refill(a *assignment, empty int32) int32 {
	r.refresh(a)
	far := -1
	for i, c := range a.labels[:r.rows] {
		if r.sizes[c] > 1 && (far < 0 || a.near[i] > a.near[far]) {
			far = i
		}
	}
	r.sizes[a.labels[far]]--
	r.sizes[empty]++
	a.labels[far], a.near[far] = empty, 0 // it is about to be the centre
	if r.margin != nil {
		r.margin[far] = 0
	}
	return int32(far)
}

// update moves each centre whose rows have changed to their mean.
func (r *lloydRun) update() {
	clear(r.drift)
	for c, changed := range r.changed {
		if !changed {
			continue
		}
		centre := r.centres.Row(c)
		copy(r.before, centre)
		r.mean(centre, r.sums[c*r.sumWidth:], int(r.sizes[c]), r.spare)
		if r.margin != nil {
			r.drift[c] = root32(float32(r.metric.Between(r.before, centre)))
		}
	}
	clear(r.changed)
	r.prepare(r.centres)
	r.stale = true
}

func root32(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// assignAll finds every row's nearest centre.
func (r *lloydRun) assignAll(a *assignment) {
	for from := 0; from < r.rows; from += blockRows {
		rows := r.block(from)
		r.distances(r.dist, r.centres, rows, r.tile)
		kernel.Nearest(a.labels[from:][:len(rows)], a.near[from:], r.second, r.dist, r.centres.Rows)
	}
	r.stale = false
}

// assign is assignAll, but passes over the rows whose labels cannot have changed.
func (r *lloydRun) assign(a *assignment) {
	if r.margin == nil {
		r.assignAll(a)
		return
	}
	// A row's margin shrinks by its own centre's drift and the most of any other.
	var most, next float32
	for _, d := range r.drift {
		most, next = max(most, d), max(next, min(most, d))
	}
	for c, d := range r.drift {
		r.drift[c] = d + most
		if d == most {
			r.drift[c] = d + next
		}
	}
	due := r.due[:0]
	r.stale = false
	for i, c := range r.member {
		r.margin[i] -= r.drift[c]
		if r.margin[i] > 0 {
			r.stale = true
			continue
		}
		due = append(due, int32(i))
		if len(due) == blockRows {
			r.assignSome(a, due)
			due = due[:0]
		}
	}
	if len(due) > 0 {
		r.assignSome(a, due)
	}
}

func (r *lloydRun) assignSome(a *assignment, due []int32) {
	rows := due
	for len(rows)%kernel.Lanes != 0 {
		rows = append(rows, due[0])
	}
	r.distances(r.dist, r.centres, rows, r.tile)
	kernel.Nearest(r.labels[:len(rows)], r.best, r.second, r.dist, r.centres.Rows)
	for p, i := range due {
		a.labels[i], a.near[i], r.margin[i] = r.labels[p], r.best[p], root32(r.second[p])-root32(r.best[p])
	}
}

// refresh brings each row's distance from its own centre up to date.
func (r *lloydRun) refresh(a *assignment) {
	for from := 0; r.stale && from < r.rows; from += blockRows {
		rows := r.block(from)
		r.distances(r.dist, r.centres, rows, r.tile)
		for p, c := range a.labels[from:min(from+blockRows, r.rows)] {
			a.near[from+p] = r.dist[int(c)*len(rows)+p]
		}
	}
	r.stale = false
}

func (r *lloydRun) objective(a *assignment) (sum float64) {
	r.refresh(a)
	for _, d := range a.near[:r.rows] {
		sum += float64(d)
	}
	return sum / float64(r.rows)
}
