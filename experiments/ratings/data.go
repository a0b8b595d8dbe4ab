package ratings

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/sim"
	"github.com/cbirlab/cbirlab/sim/dataset"
)

// Data is a table with a row for each user, and cells from 0 to 1. It has either
// Complete or Cells.
type Data struct {
	// Complete has every cell of simulated users. The split hides some of them.
	Complete *algos.Matrix
	// Cells has the ratings that users gave. The split holds some of them out.
	Cells *algos.Sparse
	// Times has the time of each of Cells.Value, if that is known.
	Times []float64
	// Labels has each user's true cluster, from 0, if that is known.
	Labels []int
	// Images is the number of cells in each class, if a row has several classes.
	Images int
	// File has the ids and the scale of data that was read.
	File *dataset.Ratings
}

var cubeStage = study.NewStage(func(t *study.Trial, o sim.CubeOptions) (*Data, error) {
	cube, err := sim.NewCube(o, t.Stream("cube"))
	if err != nil {
		return nil, err
	}
	return &Data{Complete: cube.Cells, Labels: cube.Labels, Images: o.Images}, nil
})

// Data returns the file's ratings, or else the repeat's cube of simulated users.
func (s *Settings) Data(t *study.Trial) (*Data, error) {
	if s.file != nil {
		return s.file, nil
	}
	return cubeStage.Get(t, s.Cube)
}

// Size returns the numbers of users and of cells in a row.
func (d *Data) Size() (users, cells int) {
	if d.Complete != nil {
		return d.Complete.Rows, d.Complete.Cols
	}
	return d.Cells.Rows, d.Cells.Cols
}

// AutoK returns the true number of clusters or, if that is unknown, the default.
func (d *Data) AutoK() int {
	if d.Labels != nil {
		return slices.Max(d.Labels) + 1
	}
	users, _ := d.Size()
	return min(algos.DefaultClusterOptions().K, users)
}

// checkStage refuses what a generator has made, if it is not as Data describes.
var checkStage = study.NewStage(func(_ *study.Trial, d *Data) (*Data, error) {
	if d == nil || (d.Complete == nil) == (d.Cells == nil) {
		return nil, errors.New("the generator must give either a complete table or sparse cells")
	}
	users, cells := d.Size()
	var values []float32
	if d.Complete != nil {
		values = d.Complete.Data
	} else {
		values = d.Cells.Value
	}
	switch at := slices.IndexFunc(values, func(v float32) bool { return !(v >= 0 && v <= 1) }); {
	case len(values) == 0 || d.Complete != nil && len(values) != users*cells:
		return nil, fmt.Errorf("the generator gave %d values for %d users of %d cells", len(values), users, cells)
	case at >= 0:
		return nil, fmt.Errorf("the generator gave the value %v; cells lie from 0 to 1", values[at])
	case d.Labels != nil && (len(d.Labels) != users || slices.Min(d.Labels) < 0 || slices.Max(d.Labels) >= users):
		return nil, fmt.Errorf("the generator must give each of its %d users a label from 0 to %d, or give no labels", users, users-1)
	case d.Images < 0 || d.Images > 0 && cells%d.Images != 0:
		return nil, fmt.Errorf("the generator's %d cells do not divide into classes of %d images", cells, d.Images)
	}
	return d, nil
})
