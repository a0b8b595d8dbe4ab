package dataset

import (
	"io"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/internal/delimited"
)

// WriteClusters writes user,cluster for each user's label. Files number the
// clusters from 1.
func (t *Ratings) WriteClusters(w io.Writer, labels []int) error {
	out := delimited.NewWriter(w)
	out.Header("user", "cluster")
	for i, user := range t.Users {
		out.Text(user)
		out.Int(labels[i] + 1)
		out.End()
	}
	return out.Flush()
}

// WriteCentroids writes a row for each cluster and a column for each item, on
// the user's own scale.
func (t *Ratings) WriteCentroids(w io.Writer, centroids *algos.Matrix) error {
	out := delimited.NewWriter(w)
	out.Header(append([]string{"cluster"}, t.Items...)...)
	for c := range centroids.Rows {
		out.Int(c + 1)
		for _, x := range centroids.Row(c) {
			out.Float(t.Unscale(min(max(x, 0), 1)))
		}
		out.End()
	}
	return out.Flush()
}

// WriteFilled writes the ratings in wide form, on the user's own scale, with
// predict's guess in each hole. It holds one row at a time, and calls rowDone
// after each.
func (t *Ratings) WriteFilled(w io.Writer, predict func(user, item int) float32, rowDone func() error) error {
	out := delimited.NewWriter(w)
	out.Header(append([]string{"user"}, t.Items...)...)
	for i, user := range t.Users {
		out.Text(user)
		index, value := t.Cells.Row(i)
		for item := range t.Items {
			if len(index) > 0 && int(index[0]) == item {
				out.Float(t.Unscale(value[0]))
				index, value = index[1:], value[1:]
			} else {
				out.Float(t.Unscale(min(max(predict(i, item), 0), 1)))
			}
		}
		out.End()
		if err := rowDone(); err != nil {
			return err
		}
	}
	return out.Flush()
}
