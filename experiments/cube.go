package experiments

import (
	"fmt"
	"math"
	"sync"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/sim"
	"github.com/cbirlab/cbirlab/sim/dataset"
)

// ratingsKey replaces the generated cube by a user's file.
const ratingsKey = "data.ratings"

// cubeSettings holds the data keys that the incomplete and softquery studies share.
type cubeSettings struct {
	cube  sim.CubeOptions
	sigma float64 // of the Gaussian noise added before hiding; the study sets it
	hide  sim.HideOptions

	path    string
	reading dataset.RatingsOptions
	holdout float64
	ratings *dataset.Ratings // nil on synthetic data

	users, cells int // the size of either kind of data
}

func defaultCube() cubeSettings {
	return cubeSettings{
		cube:    sim.CubeOptions{Clusters: 6, UsersPerCluster: 30, Images: 60, Classes: 3, Spread: 0.2},
		hide:    sim.HideOptions{Missing: study.Auto, Hiding: sim.HideUniform, Skew: 1},
		reading: dataset.RatingsOptions{Duplicates: "error"},
		holdout: 0.2,
	}
}

func (s *cubeSettings) keys() []study.Key {
	return []study.Key{
		study.Int(&s.cube.Clusters, "data.clusters", 1, 100_000, "true clusters of users").Labelled("True clusters").Unless(ratingsKey),
		study.Int(&s.cube.UsersPerCluster, "data.users_per_cluster", 1, 10_000_000, "users in each true cluster").Labelled("Users per cluster").Unless(ratingsKey),
		study.Int(&s.cube.Images, "data.images", 1, 10_000_000, "images in a profile").Labelled("Images").Unless(ratingsKey),
		study.Int(&s.cube.Classes, "data.classes", 1, 10_000, "classes in which a user grades each image").Labelled("Classes per image").Unless(ratingsKey),
		study.Float(&s.cube.Spread, "data.spread", 0, 1, "most that a cell strays from its cluster's centre").Labelled("Spread about the centre").Unless(ratingsKey),
		study.Float(&s.hide.Missing, "data.missing", 0, 1,
			"share of cells hidden, or of training ratings dropped; auto is 0.6, or 0 on real ratings").Labelled("Missing factor (share of cells hidden)").BelowHighest().OrAuto().Late(),
		study.Choice(&s.hide.Hiding, "data.hiding", "which cells stay observed: any, those of popular columns, or high values",
			sim.HideUniform, sim.HidePopular, sim.HideValue).Labelled("Way of hiding").Late().Unless(ratingsKey),
		study.Float(&s.hide.Skew, "data.skew", 0, sim.MaxSkew, "strength of popular or value hiding").Labelled("Skew of the hiding").Late().Unless(ratingsKey),
		study.Path(&s.path, ratingsKey, "file of real ratings, long or wide, in place of the generated users"),
		study.Float(&s.holdout, "data.holdout", 0, 1, "share of the ratings held out for scoring").Labelled("Holdout (share held out)").AboveLowest().BelowHighest().With(ratingsKey),
		study.Interval(&s.reading.Range, "data.range", "lowest and highest rating of the scale; auto is those of the file").With(ratingsKey),
		study.Texts(&s.reading.MissingValues, "data.missing_values", `cells that mean "not rated", beside empty ones and NA`).With(ratingsKey),
		study.Choice(&s.reading.Duplicates, "data.duplicates", "what becomes of a rating given twice", dataset.DuplicateRules...).With(ratingsKey),
	}
}

// prepare reads the ratings, if any, and settles the size and the missing factor.
func (s *cubeSettings) prepare(in *inputs) error {
	if s.path == "" {
		if err := s.cube.Check(); err != nil {
			return fmt.Errorf("data.clusters × data.users_per_cluster × data.images × data.classes: %w", err)
		}
		s.users, s.cells = s.cube.Clusters*s.cube.UsersPerCluster, s.cube.Images*s.cube.Classes
		if s.hide.Missing == study.Auto {
			s.hide.Missing = 0.6
		}
		return nil
	}
	if s.hide.Missing == study.Auto {
		s.hide.Missing = 0
	}
	if err := s.read(in); err != nil {
		return err
	}
	if s.hide.Missing > 0 {
		_, _ = load(in, "thinning", func() (int, error) { // said once in a sweep
			return fmt.Fprintln(in.messages, "note: data.missing drops that share of the training ratings; set it to 0 to keep them all")
		})
	}
	total := float64(len(s.ratings.Cells.Value))
	if held := math.RoundToEven(s.holdout * total); held == 0 || held == total {
		return fmt.Errorf("data.holdout = %v holds out %.0f of the %.0f ratings; it must leave some on each side", s.holdout, held, total)
	}
	return nil
}

func (s *cubeSettings) read(in *inputs) (err error) {
	s.ratings, err = load(in, fmt.Sprintf("ratings %q %#v", s.path, s.reading), func() (*dataset.Ratings, error) {
		ratings, err := dataset.ReadRatings(s.path, s.reading)
		if err == nil {
			fmt.Fprintln(in.messages, ratings.Summary)
		}
		return ratings, err
	})
	if err == nil {
		s.users, s.cells = s.ratings.Cells.Rows, s.ratings.Cells.Cols
	}
	return err
}

// checkK refuses more clusters than users, or centroids too large to hold.
func (s *cubeSettings) checkK(key string, k int) error {
	source := "data.clusters × data.users_per_cluster"
	if s.ratings != nil {
		source = ratingsKey
	}
	if k > s.users {
		return fmt.Errorf("%s = %d asks for more clusters than the %d users of %s", key, k, s.users, source)
	}
	if most := min(sim.MaxCubeCells/(s.users+s.cells), algos.MaxCentroidCells/s.cells); k > most {
		return fmt.Errorf("%s = %d is too many clusters for %d users of %d cells; the limit is %d", key, k, s.users, s.cells, most)
	}
	return nil
}

// needs estimates the cost of making the data and of clustering it into k, with
// so many rounds of interpolation.
func (s *cubeSettings) needs(k, rounds int) needs {
	users, cells := float64(s.users), float64(s.cells)
	stored, observed := users*cells, users*cells*(1-s.hide.Missing)
	if s.ratings != nil {
		stored = float64(len(s.ratings.Cells.Value))
		observed = stored
	}
	centroids, sides := float64(k)*cells, float64(k)*(users+cells)
	fits := float64(rounds+1) * 8 * (centroids + users)
	return needs{
		bytes: 34*stored + 560*(users+cells) + 48*sides + fits, kept: 16*sides + fits,
		work: stored * float64(k+4), truth: s.ratings == nil, scores: 5,
		asked: 3*observed + sides, answered: users*cells + centroids + users,
	}
}

// profiles is the data of one trial. It has either a truth or held-out cells.
type profiles struct {
	id       profilesID
	observed *algos.Sparse // all that a method may see
	truth    *sim.Cube     // free of noise and holes
	held     *algos.Sparse // read it through hidden

	findHoles sync.Once
}

// profilesID tells apart the profiles of one batch, in the keys of later stages.
type profilesID struct {
	sigma float64
	hide  sim.HideOptions
}

// profiles returns the trial's data. Sweep points that differ in the late keys
// share the cube or the held-out cells, and the draws behind noise and holes.
func (s *cubeSettings) profiles(t *trial) (*profiles, error) {
	id := profilesID{s.sigma, s.hide}
	return stage(t, "profiles", id, func() (*profiles, error) {
		if s.ratings != nil {
			return s.splitRatings(t, id)
		}
		cube, err := stage(t, "cube", s.cube, func() (*sim.Cube, error) { return sim.NewCube(s.cube, t.stream("cube")) })
		if err != nil {
			return nil, err
		}
		observed, err := sim.Hide(sim.Noisy(cube.Cells, s.sigma, t.stream("noise")), s.hide, t.stream("holes"))
		return &profiles{id: id, observed: observed, truth: cube}, err
	})
}

// splitRatings holds cells out and only then thins the rest, so that every
// missing factor is scored on the same cells.
func (s *cubeSettings) splitRatings(t *trial, id profilesID) (*profiles, error) {
	observed, held, err := sim.Split(s.ratings.Cells, s.holdout, t.stream("holdout"))
	if err == nil && s.hide.Missing > 0 {
		observed, _, err = sim.Split(observed, s.hide.Missing, t.stream("holes"))
	}
	return &profiles{id: id, observed: observed, held: held}, err
}

// hidden returns the true values of the cells that are scored: those held out,
// or else all the holes.
func (p *profiles) hidden() *algos.Sparse {
	p.findHoles.Do(func() {
		if p.held == nil {
			p.held = holesOf(p.observed, p.truth.Cells)
		}
	})
	return p.held
}

// holesOf returns the cells of complete that x lacks.
func holesOf(x *algos.Sparse, complete *algos.Matrix) *algos.Sparse {
	count := len(complete.Data) - len(x.Value)
	holes := &algos.Sparse{Rows: x.Rows, Cols: x.Cols, Start: make([]int, x.Rows+1), Index: make([]int32, count), Value: make([]float32, count)}
	for user := range x.Rows {
		seen, _ := x.Row(user)
		holes.Start[user+1] = holes.Start[user] + x.Cols - len(seen)
		index, value := holes.Row(user)
		row := complete.Row(user)
		// Every cell is written and only a hole advances n, since a branch here
		// would be mispredicted half of the time. j − n cells have been seen.
		for j, n := 0, 0; n < len(index); j++ {
			index[n], value[n] = int32(j), row[j]
			step := 1
			if j-n < len(seen) {
				step = int(uint32(int32(j)-seen[j-n]) >> 31)
			}
			n += step
		}
	}
	return holes
}
