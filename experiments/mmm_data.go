package experiments

import (
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"

	"github.com/cbirlab/cbirlab/algos/features"
	"github.com/cbirlab/cbirlab/algos/partition"
	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/kernel"
	"github.com/cbirlab/cbirlab/internal/progress"
	"github.com/cbirlab/cbirlab/internal/replace"
	"github.com/cbirlab/cbirlab/sim"
	"github.com/cbirlab/cbirlab/sim/dataset"
	"github.com/cbirlab/cbirlab/sim/photos"
)

// imageFiles is what a user's files hold.
type imageFiles struct {
	table  *dataset.ImageTable
	index  *retrieval.ImageIndex
	trace  []retrieval.Pattern // nil if it is to be simulated
	listed float64             // images in all its patterns

	photos   *photos.PhotoFolder    // each subfolder is a concept
	measured []features.RawFeatures // before the colour floor, so that it can be swept
}

func (s *mmmSettings) prepare(in *inputs) (n needs, err error) {
	images, width, databases := s.corpus.Images, len(features.RawFeatures{}), s.corpus.Databases
	switch {
	case s.photos != "" && s.table != "":
		err = errors.New("data.photos and data.table are both set; choose one")
	case s.trace != "" && s.table == "":
		err = errors.New("data.trace needs data.table, the image table whose ids it lists")
	case s.table != "":
		if s.files, err = readImageFiles(in, s.table, s.trace); err == nil {
			err = s.checkTable()
		}
	case s.photos != "":
		if err = dataKeyError(s.corpus.DealOptions.Check()); err == nil {
			s.files, err = s.readPhotos(in)
		}
	default:
		err = dataKeyError(s.corpus.Check())
	}
	if err != nil {
		return n, err
	}
	if s.photos != "" {
		images = len(s.files.photos.Paths)
	} else if s.table != "" {
		images, width, databases = len(s.files.table.Images), len(s.files.table.Features), s.files.index.Databases
	}
	var queries, listed float64
	if s.trace != "" {
		queries, listed = float64(len(s.files.trace))*s.holdout, s.files.listed
	} else {
		s.completeUsers(images)
		queries = float64(s.users.Train + s.users.Test)
		listed, err = queries*float64(min(s.users.Shown, images)), dataKeyError(s.users.Check(images))
		if u := s.users; err == nil && u.WarmTests && (u.Train == 0 || u.Hit+u.Noise == 0) {
			err = errors.New(`data.test_pool is "warm", but no image is: it needs data.train_queries, and data.p_hit or data.p_noise, above 0`)
		}
	}
	n = needs{
		bytes: modelBytes(images, width, databases, listed) + 4000*queries + float64(8*databases*s.corpus.Concepts),
		kept:  1000 * queries,
		work:  float64(images*width) * (queries + 500),
		truth: s.table == "",

		scores: float64(4 + 3*(1+scopeCount)*(2+databases/s.Capacity)),
		asked:  float64(images*(width+1)) + listed + 3*queries, answered: float64(databases) + widestScope*queries,
	}
	if tooLarge := partition.CheckExact(databases, s.Capacity); tooLarge != nil {
		n.refuses = map[string]error{"exact": fmt.Errorf("model.capacity: %w", tooLarge)}
	}
	return n, err
}

// modelBytes estimates the memory for indexing and searching a corpus whose
// patterns list so many images in all.
func modelBytes(images, features, databases int, listed float64) float64 {
	slots := images + 32*databases + kernel.ScanTile // the scan tables pad each database
	return float64(slots*(18*features+120)+56*databases*databases) + 34*listed
}

// dataKeyError completes an error of sim, which starts with the name of a key.
func dataKeyError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("data.%w", err)
}

// completeUsers replaces each "auto". On real images the rules leave about as
// many images warm as in the simulation.
func (s *mmmSettings) completeUsers(images int) {
	u := &s.users
	u.WarmTests = s.testPool == "warm"
	if u.Test == study.Auto {
		u.Test = max(1, min(paperTestQueries, images/5))
	}
	if u.Train == study.Auto {
		if u.Train = paperTrainQueries; s.files != nil || u.Train+u.Test > images {
			u.Train = int(math.Round(0.075 * float64(images)))
		}
	}
	if u.Shown == study.Auto {
		if u.Shown = 50; s.files != nil && images < 5000 {
			u.Shown = 20
		}
	}
}

// readImageFiles reads an image table and, unless its path is "", a trace.
func readImageFiles(in *inputs, tablePath, tracePath string) (*imageFiles, error) {
	type tableKey struct{ table string }
	files, err := load(in, tableKey{tablePath}, func() (*imageFiles, error) {
		table, err := dataset.ReadImageTable(tablePath, dataset.Format{})
		if err != nil {
			return nil, err
		}
		fmt.Fprintln(in.messages, table.Summary)
		index, err := retrieval.NewImageIndex(table.Corpus)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", tablePath, err)
		}
		return &imageFiles{table: table, index: index}, nil
	})
	if err != nil || tracePath == "" {
		return files, err
	}
	type traceKey struct{ table, trace string }
	return load(in, traceKey{tablePath, tracePath}, func() (*imageFiles, error) {
		log, err := dataset.ReadTrace(tracePath, files.table.Images, dataset.Format{})
		if err != nil {
			return nil, err
		}
		fmt.Fprintln(in.messages, log.Summary)
		traced := &imageFiles{table: files.table, index: files.index, trace: log.Patterns}
		for _, p := range log.Patterns {
			traced.listed += float64(len(p.Images))
		}
		return traced, nil
	})
}

// checkTable reports whether the files can supply test queries.
func (s *mmmSettings) checkTable() error {
	if s.trace != "" {
		if err := sim.CheckHoldOut(s.files.trace); err != nil {
			return fmt.Errorf("data.trace: %s: %w", s.trace, err)
		}
	} else if s.files.table.Concept == nil {
		return fmt.Errorf("data.table: %s has no concept column to simulate users from, so data.trace must give a query log", s.table)
	}
	return nil
}

func (s *mmmSettings) readPhotos(in *inputs) (*imageFiles, error) {
	type photosKey struct{ folder string }
	files, err := load(in, photosKey{s.photos}, func() (*imageFiles, error) {
		folder, err := photos.FindPhotos(s.photos)
		if err != nil {
			return nil, err
		}
		fmt.Fprintln(in.messages, folder.Summary)
		if n := len(folder.Subfolders); n < 2 || n > sim.MaxConcepts {
			return nil, fmt.Errorf("%s needs a subfolder for each of 2 to %d concepts, and has %d", s.photos, sim.MaxConcepts, n)
		}
		meter := progress.Start(in.messages, "photos", len(folder.Paths))
		defer meter.Stop()
		measured, err := folder.Measure(in.ctx, in.workers, func() { meter.Add(1) })
		return &imageFiles{photos: folder, measured: measured}, err
	})
	if err != nil {
		return nil, fmt.Errorf("data.photos: %w", err)
	}
	return files, nil
}

// mmmData is the data of one trial, with its truth.
type mmmData struct {
	*sim.Collection
	index       *retrieval.ImageIndex
	source      []int // for dealt photos, the place of each image among the files
	train, test []retrieval.Pattern
}

func (s *mmmSettings) data(t *trial) (*mmmData, error) {
	return stage(t, "corpus and trace", struct{}{}, func() (d *mmmData, err error) {
		d = new(mmmData)
		switch {
		case s.table != "":
			d.Collection, d.index = &sim.Collection{Corpus: s.files.table.Corpus, Concept: s.files.table.Concept}, s.files.index
		case s.photos != "":
			features := s.files.photos.Table(s.files.measured, s.corpus.ColourFloor).Corpus.Features
			d.Collection, d.source, err = sim.Deal(features, s.files.photos.Subfolder, s.corpus.DealOptions, t.stream("corpus"))
		default:
			d.Collection, err = sim.NewCollection(s.corpus, t.stream("corpus"))
		}
		if err == nil && d.index == nil {
			d.index, err = retrieval.NewImageIndex(d.Corpus)
		}
		if err != nil {
			return nil, err
		}
		if s.trace != "" {
			d.train, d.test, err = sim.HoldOut(s.files.trace, s.holdout, t.stream("holdout"))
		} else {
			d.train, d.test, err = sim.NewTrace(d.index, d.Concept, s.users, t.stream("trace"))
		}
		return d, err
	})
}

// task returns the data without its truth.
func (d *mmmData) task(t *trial, keys mmmModelKeys) *mmmTask {
	queries, _ := d.queries()
	return &mmmTask{trial: t, index: d.index, train: d.train, queries: queries, mmmModelKeys: keys}
}

// queries returns the distinct query images of the tests, and the place of each.
// A real log may test one image many times, and a method ranks for it once.
func (d *mmmData) queries() (images []int, place map[int]int) {
	place = map[int]int{}
	for _, p := range d.test {
		if _, seen := place[p.Query]; !seen {
			place[p.Query], images = len(images), append(images, p.Query)
		}
	}
	return images, place
}

// generateMMM writes the corpus, the training queries and the test queries.
func generateMMM(t *trial, s *mmmSettings, dir string) error {
	d, err := s.data(t)
	if err != nil {
		return err
	}
	table := &dataset.ImageTable{Corpus: d.Corpus, Concept: d.Concept,
		Databases: dataset.NumberedIDs("db", d.Databases), Features: features.ImageFeatureNames()}
	switch {
	case s.table != "":
		table = s.files.table
	case s.photos != "":
		table.Concepts = s.files.photos.Subfolders
		for _, i := range d.source {
			table.Images = append(table.Images, s.files.photos.Paths[i])
		}
	default:
		table.Images, table.Concepts = dataset.NumberedIDs("img", len(d.Database)), dataset.NumberedIDs("c", s.corpus.Concepts)
	}
	writeTrace := func(name string, trace []retrieval.Pattern) error {
		return replace.File(filepath.Join(dir, name), func(w io.Writer) error { return dataset.WriteTrace(w, trace, table.Images) })
	}
	return errors.Join(replace.File(filepath.Join(dir, "table.csv"), table.Write), writeTrace("trace.csv", d.train), writeTrace("tests.csv", d.test))
}
