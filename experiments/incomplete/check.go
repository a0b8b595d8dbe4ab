package incomplete

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
)

func checkAnswer(p *Problem, a *Answer) error {
	if a == nil || a.Labels == nil && a.Centroids == nil && a.Filled == nil && a.Predict == nil {
		return errors.New(`it has none of "labels", "centroids", "filled" and "predict"`)
	}
	users, cells, k := p.Cells.Rows, p.Cells.Cols, p.Model.K
	if a.Centroids != nil {
		k = max(1, a.Centroids.Rows)
	}
	return cmp.Or(checkLabels(a.Labels, users, k), checkMatrix("centroids", a.Centroids, k, cells), checkMatrix("filled", a.Filled, users, cells))
}

func checkLabels(labels []int, users, k int) error {
	if labels != nil && len(labels) != users {
		return fmt.Errorf(`"labels" has %d entries; want %d, one for each user`, len(labels), users)
	}
	if user := slices.IndexFunc(labels, func(label int) bool { return label < 0 || label >= k }); user >= 0 {
		return fmt.Errorf("labels[%d] is not a whole number from 0 to %d", user, k-1)
	}
	return nil
}

func checkMatrix(name string, m *algos.Matrix, rows, cols int) error {
	if m == nil {
		return nil
	}
	if m.Rows != rows || m.Cols != cols || len(m.Data) != rows*cols {
		return fmt.Errorf("%q has %d values in %d rows of %d; want %d rows of %d", name, len(m.Data), m.Rows, m.Cols, rows, cols)
	}
	for at, v := range m.Data {
		if v-v != 0 { // NaN or infinite
			return fmt.Errorf("%s[%d][%d] is %v", name, at/cols, at%cols, v)
		}
	}
	return nil
}
