package algos

import (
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

// Completed is a table of user profiles with its holes filled. It holds the
// observed cells and one row of means for each cluster, not every cell.
type Completed struct {
	x    *Sparse
	fill filling
}

// Complete fills each hole of x with the mean of its row's cluster in an earlier
// fit. The paper's is that of [EI], which makes this EICI's second
// interpolation. The table must not change afterwards.
func Complete(x *Sparse, earlier *Fit) (*Completed, error) {
	means, err := ClusterMeans(x, earlier.Labels, earlier.Centroids.Rows)
	if err != nil {
		return nil, err
	}
	return &Completed{x: x, fill: filling{shared: means, labels: earlier.Labels}}, nil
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
	fit, err := clusterFilled(c.x, c.fill, nil, o, rng)
	if err != nil {
		return nil, err
	}
	if closeness == ObservedCloseness {
		return &Representatives{fit.Centroids, observedSimilarities(c.x, fit.Centroids)}, nil
	}
	return &Representatives{fit.Centroids, filledSimilarities(c.x, c.fill, fit.Centroids)}, nil
}
