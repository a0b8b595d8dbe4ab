// Package ratings holds what the incomplete and softquery studies share: tables of
// users' ratings as data, their splits, and the truth that scores predictions.
package ratings

import (
	"fmt"
	"math"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/sim"
	"github.com/cbirlab/cbirlab/sim/dataset"
)

// Key is the key that replaces the generated users by a file.
const Key = "data.ratings"

// Settings holds the data keys.
type Settings struct {
	Cube  sim.CubeOptions
	Sigma float64 // of the Gaussian noise added before hiding; the study sets it
	Hide  sim.HideOptions

	Generator string
	Path      string
	Reading   dataset.RatingsOptions
	Holdout   float64

	// Prepare sets these. The size is 0 if a generator makes the data.
	Users, Cells int
	file         *Data // nil unless the data is read
}

// Defaults returns the settings behind the paper's Figure 1.
func Defaults() Settings {
	return Settings{
		Cube:      sim.CubeOptions{Clusters: 6, UsersPerCluster: 30, Images: 60, Classes: 3, Spread: 0.2},
		Hide:      sim.HideOptions{Missing: study.Auto, Hiding: sim.HideUniform, Skew: 1},
		Generator: study.OwnData,
		Reading:   dataset.RatingsOptions{Duplicates: "error"},
		Holdout:   0.2,
	}
}

// Keys declares the data keys.
func (s *Settings) Keys() []study.Key {
	ofCube := func(k study.Key) study.Key { return k.Unless(Key).When(study.GeneratorKey, study.OwnData) }
	return []study.Key{
		ofCube(study.Int(&s.Cube.Clusters, "data.clusters", 1, 100_000, "true clusters of users").Labelled("True clusters")),
		ofCube(study.Int(&s.Cube.UsersPerCluster, "data.users_per_cluster", 1, 10_000_000, "users in each true cluster").Labelled("Users per cluster")),
		ofCube(study.Int(&s.Cube.Images, "data.images", 1, 10_000_000, "images in a profile").Labelled("Images")),
		ofCube(study.Int(&s.Cube.Classes, "data.classes", 1, 10_000, "classes in which a user grades each image").Labelled("Classes per image")),
		ofCube(study.Float(&s.Cube.Spread, "data.spread", 0, 1, "most that a cell strays from its cluster's centre").Labelled("Spread about the centre")),
		study.Float(&s.Hide.Missing, "data.missing", 0, 1,
			"share of cells hidden, or of training ratings dropped; auto is 0.6, or 0 on real ratings").Labelled("Missing factor (share of cells hidden)").BelowHighest().OrAuto().Late().OfSimulation(),
		study.Choice(&s.Hide.Hiding, "data.hiding", "which cells stay observed: any, those of popular columns, or high values",
			sim.HideUniform, sim.HidePopular, sim.HideValue).Labelled("Way of hiding").Late().Unless(Key),
		study.Float(&s.Hide.Skew, "data.skew", 0, sim.MaxSkew, "strength of popular or value hiding").Labelled("Skew of the hiding").When("data.hiding", string(sim.HidePopular), string(sim.HideValue)).Late().Unless(Key),
		study.GeneratorName(&s.Generator).Unless(Key),
		study.Path(&s.Path, Key, "file of real ratings, long or wide, in place of the generated users"),
		study.Float(&s.Holdout, "data.holdout", 0, 1, "share of the ratings held out for scoring, and for validation in tuning").Labelled("Holdout (share held out)").AboveLowest().BelowHighest().With(Key, study.GeneratorKey),
		study.Interval(&s.Reading.Range, "data.range", "lowest and highest rating of the scale; auto is those of the file").With(Key),
		study.Texts(&s.Reading.MissingValues, "data.missing_values", `cells that mean "not rated", beside empty ones and NA`).With(Key),
		study.Choice(&s.Reading.Duplicates, "data.duplicates", "what becomes of a rating given twice", dataset.DuplicateRules...).With(Key),
	}
}

// Prepare reads the ratings, if there are any, and finds the size of the data.
func (s *Settings) Prepare(in *study.Inputs) error {
	switch {
	case s.Generator != study.OwnData && s.Path != "":
		return fmt.Errorf("%s and a generator are both given; choose one", Key)
	case s.Generator != study.OwnData:
		return nil
	case s.Path == "":
		if err := s.Cube.Check(); err != nil {
			return fmt.Errorf("data.clusters × data.users_per_cluster × data.images × data.classes: %w", err)
		}
		s.Users, s.Cells = s.Cube.Clusters*s.Cube.UsersPerCluster, s.Cube.Images*s.Cube.Classes
		return nil
	}
	if err := s.Read(in); err != nil {
		return err
	}
	total := float64(len(s.file.Cells.Value))
	if held := math.RoundToEven(s.Holdout * total); held == 0 || held == total {
		return fmt.Errorf("data.holdout = %v holds out %.0f of the %.0f ratings; it must leave some on each side", s.Holdout, held, total)
	}
	return nil
}

// Read reads the file of ratings.
func (s *Settings) Read(in *study.Inputs) (err error) {
	s.file, err = study.Load(in, fmt.Sprintf("ratings %q %#v", s.Path, s.Reading), func() (*Data, error) {
		file, err := dataset.ReadRatings(s.Path, s.Reading)
		if err != nil {
			return nil, err
		}
		fmt.Fprintln(in.Messages, file.Summary)
		return &Data{Cells: file.Cells, File: file}, nil
	})
	if err == nil {
		s.Users, s.Cells = s.file.Cells.Rows, s.file.Cells.Cols
	}
	return err
}

// hiding returns the way of hiding with an automatic missing factor resolved.
func (s *Settings) hiding(simulated bool) sim.HideOptions {
	o := s.Hide
	if o.Missing == study.Auto && simulated {
		o.Missing = 0.6
	} else if o.Missing == study.Auto {
		o.Missing = 0
	}
	return o
}

// AutoK returns what "auto" means for a number of clusters, if the data is not
// a generator's: the true number, or on real ratings 6.
func (s *Settings) AutoK() int {
	if s.file == nil {
		return s.Cube.Clusters
	}
	return s.file.AutoK()
}

// CheckK refuses more clusters than users, or centroids too large to hold.
func (s *Settings) CheckK(key string, k int) error {
	if s.Users == 0 {
		return nil
	}
	source := "data.clusters × data.users_per_cluster"
	if s.file != nil {
		source = Key
	}
	if k > s.Users {
		return fmt.Errorf("%s = %d asks for more clusters than the %d users of %s", key, k, s.Users, source)
	}
	if most := min(sim.MaxCubeCells/(s.Users+s.Cells), algos.MaxCentroidCells/s.Cells); k > most {
		return fmt.Errorf("%s = %d is too many clusters for %d users of %d cells; the limit is %d", key, k, s.Users, s.Cells, most)
	}
	return nil
}

// Needs estimates the cost of making the data and of clustering it into k, with
// so many rounds of interpolation.
func (s *Settings) Needs(k, rounds int) study.Needs {
	users, cells := float64(s.Users), float64(s.Cells)
	stored, observed := users*cells, users*cells*(1-s.hiding(true).Missing)
	if s.file != nil {
		stored = float64(len(s.file.Cells.Value))
		observed = stored
	}
	centroids, sides := float64(k)*cells, float64(k)*(users+cells)
	fits := float64(rounds+1) * 8 * (centroids + users)
	return study.Needs{
		Bytes: 34*stored + 560*(users+cells) + 48*sides + fits, VariantBytes: 16*sides + fits,
		Work: stored * float64(k+4), Real: s.file != nil, Scores: 5,
		RequestNumbers: 3*observed + sides, AnswerNumbers: users*cells + centroids + users,
	}
}
