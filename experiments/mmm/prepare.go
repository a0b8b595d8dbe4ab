package mmm

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/algos/features"
	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/sim"
)

func (s *Settings) prepare(in *study.Inputs) (n study.Needs, err error) {
	s.namedMetrics = in.NamedMetrics
	s.unranked = in.NamedMetrics && !slices.ContainsFunc(in.Metrics, readsRankings)
	s.split.Folds = in.Repeats
	s.paths.Times = s.split.Kind == sim.SplitTemporal
	hasFiles := s.paths.Table+s.paths.Vectors+s.paths.Trace+s.paths.Test != ""
	z := size{images: s.corpus.Images, features: len(features.RawFeatures{}), databases: s.corpus.Databases}
	switch {
	case s.photos != "" && hasFiles:
		err = errors.New("data.photos and a table, vectors or a trace are both set; choose one. cbirlab features turns photos into a table")
	case s.generator != study.OwnData && (s.photos != "" || hasFiles):
		err = errors.New("a generator and files of images are both given; choose one")
	case s.generator != study.OwnData && s.Capacity == study.Auto:
		err = errors.New("model.capacity must be a number, since only the generator knows how many databases there are")
	case s.generator != study.OwnData:
		return n, nil
	case hasFiles:
		z, err = s.prepareFiles(in)
	case s.photos != "":
		z.images, err = s.preparePhotos(in)
	default:
		err = dataKeyError(s.corpus.Check())
	}
	if err == nil && !s.hasLog() {
		err = s.prepareUsers(&z, in.Tuned)
	}
	if err != nil {
		return n, err
	}
	if s.Capacity == study.Auto {
		s.Capacity = z.thirdOfDatabases()
	}
	n = s.needs(z)
	s.suitData(&n)
	return n, nil
}

// hasLog reports whether the queries come from files, and not from simulated users.
func (s *Settings) hasLog() bool { return s.paths.Trace+s.paths.Test != "" }

func (s *Settings) prepareFiles(in *study.Inputs) (z size, err error) {
	if s.paths.Table+s.paths.Vectors+s.paths.Trace == "" {
		return z, errors.New("data.test needs data.trace, data.table or data.vectors to search in")
	}
	if s.files, err = loadImageFiles(in, s.paths); err != nil {
		return z, err
	}
	f := s.files
	if f.index.Signed() && !s.readsEquationsAsUsual() {
		return z, errors.New("model.adjust, model.factor, model.order and model.cold have no effect on signed vectors, which the 2004 paper's equations cannot read; remove them")
	}
	if !s.hasLog() {
		if f.table.Concept == nil {
			err = fmt.Errorf("%s has no concept column to simulate users from, so data.trace must give a query log, or data.table a concept for each image",
				cmp.Or(s.paths.Table, s.paths.Vectors))
		}
		return f.size(), err
	}
	type splitKey struct {
		files   *imageFiles
		options sim.SplitOptions
	}
	tried, err := study.Load(in, splitKey{f, s.split}, func() (triedSplit, error) { return s.trySplit(in.Tuned) })
	z, s.splitNotes = f.size(), tried.notes
	z.queries = float64(tried.queries)
	return z, err
}

// triedSplit is what one split of a user's log shows.
type triedSplit struct {
	queries int // distinct test images
	notes   []string
}

// trySplit splits the log once, so that a split which cannot work is refused before
// any trial.
func (s *Settings) trySplit(tuned bool) (tried triedSplit, err error) {
	rng := sim.Stream(0, 0, "trial split")
	train, tests := s.files.log, sim.Trace{Patterns: s.files.tests}
	if s.files.tests == nil {
		if train, tests, err = sim.SplitTrace(train, s.split, rng); err != nil {
			return tried, fmt.Errorf("data.trace: the %s split of %s: %w", s.split.Kind, s.paths.Trace, err)
		}
	}
	if tuned {
		if _, _, err := sim.SplitTrace(train, validationOf(s.split), rng); err != nil {
			return tried, fmt.Errorf("tune: the training log leaves no validation split: %w", err)
		}
	}
	queries := map[int]bool{}
	for _, p := range tests.Patterns {
		queries[p.Query] = true
	}
	return triedSplit{len(queries), s.describeSplit(train.Patterns, tests.Patterns)}, nil
}

func (s *Settings) preparePhotos(in *study.Inputs) (images int, err error) {
	if err := s.corpus.DealOptions.Check(); err != nil {
		return 0, dataKeyError(err)
	}
	if s.folder, err = loadPhotos(in, s.photos); err != nil {
		return 0, fmt.Errorf("data.photos: %w", err)
	}
	return len(s.folder.Paths), nil
}

// prepareUsers checks the simulated users, and adds their log to the size.
func (s *Settings) prepareUsers(z *size, tuned bool) error {
	u := s.usersOf(z.images)
	s.users = u
	z.patterns, z.queries = float64(u.Train+u.Test), float64(u.Test)
	z.listed = z.patterns * (float64(min(u.Shown, z.images)) + u.Opened(z.images))
	marksNothing := u.Hit+u.Noise+u.Skew == 0
	switch err := u.Check(z.images); {
	case err != nil:
		return dataKeyError(err)
	case u.WarmTests && (u.Train == 0 || marksNothing):
		return errors.New(`data.test_pool is "warm", but no image is: it needs data.train_queries, and data.p_hit or data.p_noise, above 0`)
	case tuned && (u.Train < 2 || marksNothing):
		return errors.New("tune: the training log leaves no validation split: it needs data.train_queries of 2 or more, and data.p_hit or data.p_noise above 0")
	}
	return nil
}

// suitData says which defaults and methods do not suit a user's files, and what
// the reader of the results should know about them.
func (s *Settings) suitData(n *study.Needs) {
	if s.folder != nil {
		n.Notes = []string{noteDealtPhotos}
	}
	f := s.files
	if f == nil {
		return
	}
	if !s.hasLog() && s.users.Train > 0 {
		n.Notes = []string{noteSimulatedLog}
	}
	n.Notes = slices.Concat(n.Notes, s.splitNotes, f.notes)
	if ranker := f.suitedRanker(s.paths); ranker != retrieval.RankMMM {
		n.Defaults = []string{"model.ranker=" + string(ranker), "method.serial.label=Serial search"}
		n.Unsuited = []string{"greedy"}
	}
	rankerErr := f.checkRanker(s.Ranker)
	for _, m := range methods {
		if rankerErr != nil {
			n.Refused[m.Name] = fmt.Errorf("model.ranker: %w", rankerErr)
		}
		if err := f.checkMethod(m.Name); err != nil {
			n.Refused[m.Name] = err
		}
	}
}

// dataKeyError completes an error of sim, which starts with the name of a key.
func dataKeyError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("data.%w", err)
}

// usersOf returns the simulated users with each "auto" replaced. On real images the
// rules leave about as many images warm as in the simulation.
func (s *Settings) usersOf(images int) sim.TraceOptions {
	u := s.users
	u.WarmTests = s.testPool == "warm"
	if u.Test == study.Auto {
		u.Test = max(1, min(paperTestQueries, images/5))
	}
	if u.Train == study.Auto {
		u.Train = paperTrainQueries
		if s.isReal() || u.Train+u.Test > images {
			u.Train = int(math.Round(0.075 * float64(images)))
		}
	}
	if u.Shown == study.Auto {
		u.Shown = 50
		if s.isReal() && images < 5000 {
			u.Shown = 20
		}
	}
	return u
}
