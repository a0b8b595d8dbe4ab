package experiments

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/cbirlab/cbirlab/algos"
)

// observedCells is a table with holes as an outside program receives it: user
// Rows[p] has Values[p] in column Columns[p].
type observedCells struct {
	Users   int       `json:"users"`
	Cells   int       `json:"cells"`
	Rows    []int32   `json:"rows"`
	Columns []int32   `json:"columns"`
	Values  []float32 `json:"values"`
}

func observedCellsOf(x *algos.Sparse) observedCells {
	o := observedCells{Users: x.Rows, Cells: x.Cols, Rows: make([]int32, len(x.Index)), Columns: x.Index, Values: x.Value}
	for user := range x.Rows {
		for p := x.Start[user]; p < x.Start[user+1]; p++ {
			o.Rows[p] = int32(user)
		}
	}
	return o
}

type fitRequest struct {
	observedCells
	K        int            `json:"k"`
	Distance algos.Distance `json:"distance"`
}

// fitAnswer needs one of its parts. The harness derives the others.
type fitAnswer struct {
	Labels    []answerNumber   `json:"labels"`    // for each user, from 0 to k-1
	Centroids [][]answerNumber `json:"centroids"` // k by cells
	Filled    [][]answerNumber `json:"filled"`    // users by cells
}

// answerNumber is a number in an outside program's answer. Anything else
// becomes NaN, so that the check can say where it is; in a plain float32, null
// would pass as 0.
type answerNumber float32

// largestAnswer is far beyond any sensible guess at a cell from 0 to 1, and
// keeps sums of squares finite.
const largestAnswer = 1e6

func (n *answerNumber) UnmarshalJSON(text []byte) error {
	*n = answerNumber(math.NaN())
	if x, err := strconv.ParseFloat(string(text), 32); err == nil && math.Abs(x) <= largestAnswer {
		*n = answerNumber(x)
	}
	return nil
}

// answerMatrix checks the named table of an answer. It returns nil if there is none.
func answerMatrix(name string, table [][]answerNumber, rows, cols int) (*algos.Matrix, error) {
	if table == nil {
		return nil, nil
	}
	if len(table) != rows {
		return nil, fmt.Errorf("%q has %d rows; want %d", name, len(table), rows)
	}
	var data []float32
	for i, row := range table {
		if len(row) != cols {
			return nil, fmt.Errorf("%s[%d] has %d cells; want %d", name, i, len(row), cols)
		}
		for j, x := range row {
			if math.IsNaN(float64(x)) {
				return nil, fmt.Errorf("%s[%d][%d] is not a number within ±%.0f", name, i, j, largestAnswer)
			}
			data = append(data, float32(x))
		}
	}
	return &algos.Matrix{Rows: rows, Cols: cols, Data: data}, nil
}

func askForFit(t *trial, p *profiles, s *incompleteSettings) (*algos.Fit, error) {
	var answer fitAnswer
	if err := t.ask(fitRequest{observedCellsOf(p.observed), s.model.K, s.model.Distance}, &answer); err != nil {
		return nil, err
	}
	fit, err := answer.fit(t, p.observed, s.options(t))
	if err != nil {
		return nil, fmt.Errorf("bad answer: %w", err)
	}
	return fit, nil
}

// fit checks the answer and completes it, from the filled table if there is one
// and else from the observed cells x. Missing labels go to the nearest centroid,
// missing centroids are the clusters' means, and k-means supplies both.
func (a *fitAnswer) fit(t *trial, x *algos.Sparse, o algos.ClusterOptions) (*algos.Fit, error) {
	labels, labelsErr := a.labels(x.Rows, o.K)
	centroids, centroidsErr := answerMatrix("centroids", a.Centroids, o.K, x.Cols)
	filled, filledErr := answerMatrix("filled", a.Filled, x.Rows, x.Cols)
	err := errors.Join(labelsErr, centroidsErr, filledErr)
	if err != nil {
		return nil, err
	}
	if filled != nil {
		x = algos.Observed(filled)
	}
	var fit *algos.Fit
	switch {
	case centroids != nil:
		fit = assignRows(x, labels, centroids, o.Distance)
	case labels != nil:
		if centroids, err = algos.ClusterMeans(x, labels, o.K); err == nil {
			fit = assignRows(x, labels, centroids, o.Distance)
		}
	case filled != nil:
		fit, err = algos.KMeans(filled, o, t.stream("kmeans"))
	default:
		err = errors.New(`it has none of "labels", "centroids" and "filled"`)
	}
	if err == nil && filled != nil {
		fit.Estimate = func(user, j int) float32 { return filled.Row(user)[j] }
	}
	return fit, err
}

func (a *fitAnswer) labels(users, k int) ([]int, error) {
	if a.Labels == nil {
		return nil, nil
	}
	if len(a.Labels) != users {
		return nil, fmt.Errorf(`"labels" has %d entries; want %d, one for each user`, len(a.Labels), users)
	}
	labels := make([]int, users)
	for user, x := range a.Labels {
		if labels[user] = int(x); answerNumber(labels[user]) != x || x < 0 || labels[user] >= k {
			return nil, fmt.Errorf("labels[%d] is not a whole number from 0 to %d", user, k-1)
		}
	}
	return labels, nil
}

// assignRows returns the fit in which each row has its label, or its nearest
// centroid if labels is nil. Distances run over the row's observed cells.
func assignRows(x *algos.Sparse, labels []int, centroids *algos.Matrix, distance algos.Distance) *algos.Fit {
	fit := &algos.Fit{Labels: make([]int, x.Rows), Centroids: centroids}
	var shared []float32
	for user := range x.Rows {
		index, value := x.Row(user)
		nearest := math.Inf(1)
		for c := range centroids.Rows {
			if labels != nil && labels[user] != c {
				continue
			}
			shared = shared[:0]
			for _, j := range index {
				shared = append(shared, centroids.Row(c)[j])
			}
			d := 1.0 // the largest distance, for a row with no cells
			if len(index) > 0 {
				d = distance.Between(value, shared)
			}
			if d < nearest {
				fit.Labels[user], nearest = c, d
			}
		}
		fit.Objective += nearest / float64(x.Rows)
	}
	return fit
}
