// Package ratings holds what the incomplete and softquery studies share: tables of
// users' ratings as data, their splits, and the truth that scores predictions.
package ratings

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/algos/factors"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/sim"
	"github.com/cbirlab/cbirlab/sim/dataset"
)

// Key is the key that replaces the generated users by a file.
const Key = "data.ratings"

// testKey names the file of a given split.
const testKey = "data.test"

// Folds holds when the repeats are the folds of one cross-validation.
var Folds = study.Condition{Keys: []string{"data.split"}, Values: []string{string(sim.SplitKFold)}}

// Settings holds the keys of the data, the split and the ranking metrics.
type Settings struct {
	Cube  sim.CubeOptions
	Sigma float64 // of the Gaussian noise added before hiding; the study sets it
	Hide  sim.HideOptions

	Generator string
	Path      string
	Reading   dataset.RatingsOptions
	Splitting sim.SplitOptions // the trial supplies its folds
	Ranking   RankingOptions

	// Prepare sets these. The size is 0 if a generator makes the data.
	Users, Cells int
	file         *Data // nil unless the data is read
	notes        []string
}

// Defaults returns the settings behind the paper's Figure 1.
func Defaults() Settings {
	return Settings{
		Cube:      sim.CubeOptions{Clusters: 6, UsersPerCluster: 30, Images: 60, Classes: 3, Spread: 0.2},
		Hide:      sim.HideOptions{Missing: study.Auto, Hiding: sim.HideUniform, Skew: 1},
		Generator: study.OwnData,
		Reading:   dataset.RatingsOptions{Duplicates: "error", Layout: "auto"},
		Splitting: sim.SplitOptions{Kind: sim.SplitRandom, Holdout: 0.2, Known: 3},
		Ranking:   RankingOptions{Top: 10},
	}
}

// Keys declares the keys.
func (s *Settings) Keys() []study.Key {
	ofCube := func(k study.Key) study.Key { return k.Unless(Key).When(study.GeneratorKey, study.OwnData) }
	thinned := study.Condition{Keys: []string{"data.missing"}, Values: []string{"auto", "0"}, Negated: true, OnlyWith: Key}
	return slices.Concat([]study.Key{
		ofCube(study.Int(&s.Cube.Clusters, "data.clusters", 1, 100_000, "true clusters of users").Labelled("True clusters")),
		ofCube(study.Int(&s.Cube.UsersPerCluster, "data.users_per_cluster", 1, 10_000_000, "users in each true cluster").Labelled("Users per cluster")),
		ofCube(study.Int(&s.Cube.Images, "data.images", 1, 10_000_000, "images in a profile").Labelled("Images")),
		ofCube(study.Int(&s.Cube.Classes, "data.classes", 1, 10_000, "classes in which a user grades each image").Labelled("Classes per image")),
		ofCube(study.Float(&s.Cube.Spread, "data.spread", 0, 1, "most that a cell strays from its cluster's centre").Labelled("Spread about the centre")),
		study.Float(&s.Hide.Missing, "data.missing", 0, 1,
			"share of cells hidden, or of training ratings dropped; auto is 0.6, or 0 on real ratings").Labelled("Missing factor (share of cells hidden)").BelowHighest().OrAuto().Late().OfSimulation(),
		study.Choice(&s.Hide.Hiding, "data.hiding", "which cells stay observed: any, those of popular columns, or high values",
			sim.HideUniform, sim.HidePopular, sim.HideValue).Labelled("Way of hiding").Late().Needing(thinned).OfSimulation(),
		study.Float(&s.Hide.Skew, "data.skew", 0, sim.MaxSkew, "strength of popular or value hiding").Labelled("Skew of the hiding").When("data.hiding", string(sim.HidePopular), string(sim.HideValue)).Late().Needing(thinned).OfSimulation(),
		study.GeneratorName(&s.Generator).Unless(Key),
		study.Path(&s.Path, Key, "file of real ratings, long or wide, in place of the generated users"),
		study.Interval(&s.Reading.Range, "data.range", "lowest and highest rating of the scale; auto is those of the training ratings").With(Key),
		study.Texts(&s.Reading.MissingValues, "data.missing_values", `cells that mean "not rated", beside empty ones and NA`).With(Key),
		study.Choice(&s.Reading.Duplicates, "data.duplicates", "what becomes of a rating given twice", dataset.DuplicateRules...).With(Key),
		study.Choice(&s.Reading.Layout, "data.layout", "a row for each rating (long) or for each user (wide); auto takes the only one that fits", dataset.Layouts...).With(Key),
		study.Pairs(&s.Reading.Columns, "data.columns", "which columns are user, item, rating and time, by name or position").With(Key),
		study.Text(&s.Reading.Encoding, "data.encoding", "encoding of the ratings, such as latin1; the default is UTF-8").With(Key),
	}, s.splitKeys(), s.Ranking.keys())
}

func (s *Settings) splitKeys() []study.Key {
	o := &s.Splitting
	byShare := []string{string(sim.SplitRandom), string(sim.SplitUser), string(sim.SplitTemporal), string(sim.SplitCold)}
	return []study.Key{
		study.Path(&s.Reading.Test, testKey, "file of ratings to test on, in the form of data.ratings; nothing else is then held out").With(Key),
		study.Choice(&o.Kind, "data.split", "which ratings are held out: any, one fold in each repeat, a share of each user's, the latest, or nearly all of some users'",
			sim.SplitKinds...).Labelled("Split").With(Key, study.GeneratorKey).Unless(testKey).OrTuned(),
		study.Float(&o.Holdout, "data.holdout", 0, 1, "share of the ratings held out, for the test and again for validation; in a cold split, share of the users").
			Labelled("Holdout (share held out)").AboveLowest().BelowHighest().With(Key, study.GeneratorKey).OrTuned().Unless(testKey).OrTuned().When("data.split", byShare...),
		study.Int(&o.Known, "data.known", 0, 1_000_000, "ratings that a cold user keeps for training").Labelled("Known ratings of a cold user").When("data.split", string(sim.SplitCold)),
	}
}

// Prepare reads the ratings, if there are any, and finds the size of the data.
func (s *Settings) Prepare(in *study.Inputs) error {
	switch {
	case s.Splitting.Kind == sim.SplitKFold && in.Repeats < 2 && (s.Path != "" || s.Generator != study.OwnData) && s.splits(in):
		return fmt.Errorf(`data.split = "kfold" makes the repeats its folds, so it needs at least 2 repeats, not %d`, in.Repeats)
	case s.Generator != study.OwnData && s.Path != "":
		return fmt.Errorf("%s and a generator are both given; choose one", Key)
	case s.Generator != study.OwnData:
		return nil
	case s.Path == "":
		if err := s.Cube.Check(); err != nil {
			return fmt.Errorf("data.clusters × data.users_per_cluster × data.images × data.classes: %w", err)
		}
		s.Users, s.Cells = s.Cube.Clusters*s.Cube.UsersPerCluster, s.Cube.Images*s.Cube.Classes
		return cmp.Or(s.Ranking.checkSimulated(in.Metrics), s.checkSimulatedValidation(in))
	}
	s.Reading.Times = s.Splitting.Kind == sim.SplitTemporal && s.splits(in)
	if err := s.Read(in); err != nil {
		return err
	}
	if err := s.Ranking.check(s.file.File); err != nil {
		return err
	}
	return s.precheck(in)
}

// splits reports whether data.split is used: a given test file leaves it only the
// validation split to make.
func (s *Settings) splits(in *study.Inputs) bool { return s.Reading.Test == "" || in.Tuned }

// Read reads the file of ratings.
func (s *Settings) Read(in *study.Inputs) (err error) {
	s.file, err = study.Load(in, fmt.Sprintf("ratings %q %#v", s.Path, s.Reading), func() (*Data, error) {
		file, err := dataset.ReadRatings(s.Path, s.Reading)
		if err != nil {
			return nil, err
		}
		fmt.Fprintln(in.Messages, file.Summary)
		return &Data{Cells: file.Cells, Times: file.Times, File: file}, nil
	})
	if err == nil {
		s.Users, s.Cells = s.file.Cells.Rows, s.file.Cells.Cols
	}
	return err
}

// hiding returns the way of hiding with an automatic missing factor resolved.
func (s *Settings) hiding(simulated bool) sim.HideOptions {
	o := s.Hide
	if o.Missing == study.Auto {
		o.Missing = 0
		if simulated {
			o.Missing = 0.6
		}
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

// Needs estimates the cost of making the data, and then either of clustering it into
// k, with so many rounds of interpolation, or of fitting latent factors to it.
func (s *Settings) Needs(k, rounds int) study.Needs {
	users, cells := float64(s.Users), float64(s.Cells)
	stored, observed := users*cells, users*cells*(1-s.hiding(true).Missing)
	if s.file != nil {
		stored = float64(len(s.file.Cells.Value))
		observed = stored
		if test := s.file.File.Test; test != nil {
			stored += float64(len(test.Value))
		}
	}
	centroids, sides := float64(k)*cells, float64(k)*(users+cells)
	fits := float64(rounds+1) * 8 * (centroids + users)
	latent := factors.Options{}.Bytes(s.Users, s.Cells, int(observed))
	return study.Needs{
		Bytes: 18*stored + max(16*stored, latent) + 560*(users+cells) + 48*sides + fits, VariantBytes: 16*sides + fits,
		Work: stored * float64(k+4), Real: s.file != nil, Scores: 5, Notes: s.notes,
		RequestNumbers: 3*observed + sides, AnswerNumbers: users*cells + centroids + users,
	}
}
