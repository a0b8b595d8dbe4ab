package algos

import (
	"errors"
	"fmt"
	"math/rand/v2"
)

// DefaultRepresentatives is the number beyond which quality stops rising in the
// paper's experiment.
const DefaultRepresentatives = 50

// Closeness says over which cells a user is compared with a representative.
type Closeness string

// CompletedCloseness takes the user's whole row of the completed table, as the
// paper does. ObservedCloseness takes only the cells that the user gave.
const (
	CompletedCloseness Closeness = "completed"
	ObservedCloseness  Closeness = "observed"
)

// Completed is a table of user profiles with its holes filled, ready to be
// clustered for any number of representatives. Its size follows that of the
// observed cells. It is safe for concurrent use.
type Completed struct {
	x    *Sparse
	fill filling
	rows *rowTable // under the cosine distance
	// gram, unless the users are too many, has the products of every two. It gives
	// every clustering and its closeness without another pass over the cells.
	gram *rowTable
}

// Complete fills each hole of x with the mean of its row's cluster in an earlier
// fit. The paper's is that of [EI], which makes this EICI's second
// interpolation. The table must not change afterwards.
func Complete(x *Sparse, earlier *Fit) (*Completed, error) {
	if earlier.Centroids == nil {
		return nil, errors.New("the earlier fit has no clusters to fill the holes from")
	}
	means, err := ClusterMeans(x, earlier.Labels, earlier.Centroids.Rows)
	if err != nil {
		return nil, err
	}
	o, mem := DefaultClusterOptions(), new(scratch) // kept for the table's life
	o.K = DefaultRepresentatives
	c := &Completed{x: x, fill: filling{shared: means, labels: earlier.Labels}}
	c.rows = filledTable(x, c.fill, o, mem)
	if dense, ok := c.rows.rowSet.(*denseRows); ok {
		t := dense.fastest(c.rows, o, mem)
		if _, ok := t.rowSet.(*gramRows); ok {
			c.gram = t
		}
	}
	return c, nil
}

// Representatives are the only evaluators that the soft query system stores
// (Shahabi and Chen, section 2.3.2).
type Representatives struct {
	Cells *Matrix // one row for each representative
	// Closeness has a row for each user: Eq. 2 against each representative.
	Closeness *Matrix
}

// Represent clusters the users, and returns the o.K centroids.
func (c *Completed) Represent(closeness Closeness, o ClusterOptions, rng *rand.Rand) (*Representatives, error) {
	if closeness != CompletedCloseness && closeness != ObservedCloseness {
		return nil, fmt.Errorf("closeness is %q; want %q or %q", closeness, CompletedCloseness, ObservedCloseness)
	}
	if err := o.check(c.x.Rows, c.x.Cols); err != nil {
		return nil, err
	}
	mem := borrowScratch()
	defer mem.release()
	var labels []int
	switch {
	case o.Distance != Cosine:
		labels = filledTable(c.x, c.fill, o, mem).fit(nil, o, rng, mem).Labels
	case c.gram == nil:
		labels = c.rows.fit(nil, o, rng, mem).Labels
	default:
		labels = c.gram.cluster(nil, o, rng, mem).Labels
	}
	r := &Representatives{Cells: c.rows.centroids(labels, o.K, mem)}
	switch {
	case closeness == ObservedCloseness:
		r.Closeness = ObservedSimilarities(c.x, r.Cells)
	case c.gram == nil:
		r.Closeness = c.rows.similarities(r.Cells, mem)
	default:
		r.Closeness = c.gram.similarities(c.gram.centroids(labels, o.K, mem), mem)
	}
	return r, nil
}
