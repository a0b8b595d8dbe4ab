package mmm

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/algos/features"
	"github.com/cbirlab/cbirlab/algos/partition"
	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/kernel"
	"github.com/cbirlab/cbirlab/sim"
)

// size is how large the data of a trial is.
type size struct {
	images, features, databases int
	patterns, listed            float64 // listed counts the images of all patterns
	queries                     float64 // distinct test queries
}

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
		s.Capacity = (z.databases + 2) / 3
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
	z = size{images: len(f.table.Images), features: f.index.Features.Cols, databases: f.index.Databases}
	if !s.hasLog() {
		if f.table.Concept == nil {
			err = fmt.Errorf("%s has no concept column to simulate users from, so data.trace must give a query log, or data.table a concept for each image",
				cmp.Or(s.paths.Table, s.paths.Vectors))
		}
		return z, err
	}
	type splitKey struct {
		files   *imageFiles
		options sim.SplitOptions
	}
	return study.Load(in, splitKey{f, s.split}, func() (size, error) { return s.trySplit(z, in.Tuned) })
}

// trySplit splits the log once, so that a split which cannot work is refused before
// any trial. It completes the size.
func (s *Settings) trySplit(z size, tuned bool) (size, error) {
	rng := sim.Stream(0, 0, "trial split")
	train, tests := s.files.log, sim.Trace{Patterns: s.files.tests}
	var err error
	if s.files.tests == nil {
		if train, tests, err = sim.SplitTrace(train, s.split, rng); err != nil {
			return z, fmt.Errorf("data.trace: the %s split of %s: %w", s.split.Kind, s.paths.Trace, err)
		}
	}
	if tuned {
		if _, _, err = sim.SplitTrace(train, validationOf(s.split), rng); err != nil {
			return z, fmt.Errorf("tune: the training log leaves no validation split: %w", err)
		}
	}
	queries := map[int]bool{}
	for _, p := range tests.Patterns {
		queries[p.Query] = true
	}
	z.queries = float64(len(queries))
	for _, p := range slices.Concat(train.Patterns, tests.Patterns) {
		z.patterns, z.listed = z.patterns+1, z.listed+float64(len(p.Images))
	}
	return z, nil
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

func (s *Settings) needs(z size) study.Needs {
	// The metrics search with Eq. 7-9 too, unless the vectors are signed.
	rankers := []retrieval.Ranker{s.Ranker}
	if s.Ranker != retrieval.RankMMM && (s.files == nil || !s.files.index.Signed()) {
		rankers = append(rankers, retrieval.RankMMM)
	}
	depth := float64(min(s.depth(), z.images))
	bytes := z.modelBytes() + float64(4*z.images*z.features) + float64(8*z.databases*s.corpus.Concepts) + 1000*z.patterns
	for _, ranker := range rankers {
		bytes += z.rankerBytes(ranker) + 20*depth*z.queries
	}
	scores := 4 + 3*(1+scopeCount)*(2+z.databases/s.Capacity)
	if s.isReal() {
		scores = (scores + 2*(1+scopeCount)) * (1 + study.Groups/4) // each has its left-out values
	}
	n := study.Needs{
		Bytes:        bytes,
		VariantBytes: z.rankerBytes(s.Ranker) + 20*depth*z.queries,
		Work:         float64(z.images*z.features) * (z.patterns + 500),
		Real:         s.files != nil,
		Scores:       float64(scores),

		RequestNumbers: float64(z.images*(z.features+1)) + z.listed + 3*z.patterns,
		AnswerNumbers:  float64(z.databases+z.images) + (depth+math.Sqrt(float64(z.images)))*z.queries,
		Refused:        map[string]error{},
	}
	if tooLarge := partition.CheckExact(z.databases, s.Capacity); tooLarge != nil {
		n.Refused["exact"] = fmt.Errorf("model.capacity: %w", tooLarge)
	}
	return n
}

// modelBytes estimates the memory for the index, the log and the links between
// databases, without the vectors themselves.
func (z size) modelBytes() float64 {
	return float64(60*z.images+56*z.databases*z.databases) + 14*z.listed + 32*min(z.listed, z.patterns*float64(z.databases))
}

// rankerBytes estimates the memory that a ranker adds.
func (z size) rankerBytes(ranker retrieval.Ranker) float64 {
	slots := z.images + 32*z.databases + kernel.ScanTile // the scan tables pad each database
	bytes := float64(30 * slots)
	info := ranker.Info()
	if info.NeedsShares || ranker == retrieval.RankManifold {
		bytes += float64(16 * slots * z.features)
	}
	if ranker == retrieval.RankBlend && z.patterns > 0 {
		bytes += float64(slots*(24*z.features+150)) + 14*z.listed // it is built twice
	}
	if info.UsesLog {
		bytes += 30*z.listed + 130*z.patterns
	}
	if ranker == retrieval.RankManifold {
		bytes += 2500 * float64(z.images) // its graph of neighbours
	}
	return bytes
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
	n.Notes = append(n.Notes, f.notes...)
	if f.areEmbeddings(s.paths) {
		n.Defaults = []string{"model.ranker=" + string(retrieval.RankCosine), "method.serial.label=Serial search"}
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
