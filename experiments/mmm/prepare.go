package mmm

import (
	"errors"
	"fmt"
	"math"

	"github.com/cbirlab/cbirlab/algos/features"
	"github.com/cbirlab/cbirlab/algos/partition"
	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/kernel"
	"github.com/cbirlab/cbirlab/internal/progress"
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

func (s *Settings) prepare(in *study.Inputs) (n study.Needs, err error) {
	images, width, databases := s.corpus.Images, len(features.RawFeatures{}), s.corpus.Databases
	switch {
	case s.photos != "" && s.table != "":
		err = errors.New("data.photos and data.table are both set; choose one")
	case s.trace != "" && s.table == "":
		err = errors.New("data.trace needs data.table, the image table whose ids it lists")
	case s.generator != study.OwnData && s.photos+s.table != "":
		err = errors.New("a generator and files of images are both given; choose one")
	case s.generator != study.OwnData:
		return n, nil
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
		s.users = s.usersOf(images)
		queries = float64(s.users.Train + s.users.Test)
		listed, err = queries*float64(min(s.users.Shown, images)), dataKeyError(s.users.Check(images))
		if u := s.users; err == nil && u.WarmTests && (u.Train == 0 || u.Hit+u.Noise == 0) {
			err = errors.New(`data.test_pool is "warm", but no image is: it needs data.train_queries, and data.p_hit or data.p_noise, above 0`)
		}
	}
	n = study.Needs{
		Bytes:        modelBytes(images, width, databases, listed) + 4000*queries + float64(8*databases*s.corpus.Concepts),
		VariantBytes: 1000 * queries,
		Work:         float64(images*width) * (queries + 500),
		Real:         s.table != "",

		Scores:         float64(4 + 3*(1+scopeCount)*(2+databases/s.Capacity)),
		RequestNumbers: float64(images*(width+1)) + listed + 3*queries, AnswerNumbers: float64(databases) + widestScope*queries,
	}
	if tooLarge := partition.CheckExact(databases, s.Capacity); tooLarge != nil {
		n.Refused = map[string]error{"exact": fmt.Errorf("model.capacity: %w", tooLarge)}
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

// usersOf returns the simulated users with each "auto" replaced. On real images the rules leave about as
// many images warm as in the simulation.
func (s *Settings) usersOf(images int) sim.TraceOptions {
	u := s.users
	u.WarmTests = s.testPool == "warm"
	if u.Test == study.Auto {
		u.Test = max(1, min(paperTestQueries, images/5))
	}
	if u.Train == study.Auto {
		u.Train = paperTrainQueries
		if s.files != nil || u.Train+u.Test > images {
			u.Train = int(math.Round(0.075 * float64(images)))
		}
	}
	if u.Shown == study.Auto {
		u.Shown = 50
		if s.files != nil && images < 5000 {
			u.Shown = 20
		}
	}
	return u
}

// readImageFiles reads an image table and, unless its path is "", a trace.
func readImageFiles(in *study.Inputs, tablePath, tracePath string) (*imageFiles, error) {
	type tableKey struct{ table string }
	files, err := study.Load(in, tableKey{tablePath}, func() (*imageFiles, error) {
		table, err := dataset.ReadImageTable(tablePath, dataset.Format{})
		if err != nil {
			return nil, err
		}
		fmt.Fprintln(in.Messages, table.Summary)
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
	return study.Load(in, traceKey{tablePath, tracePath}, func() (*imageFiles, error) {
		log, err := dataset.ReadTrace(tracePath, files.table.Images, dataset.Format{})
		if err != nil {
			return nil, err
		}
		fmt.Fprintln(in.Messages, log.Summary)
		traced := &imageFiles{table: files.table, index: files.index, trace: log.Patterns}
		for _, p := range log.Patterns {
			traced.listed += float64(len(p.Images))
		}
		return traced, nil
	})
}

// checkTable reports whether the files can supply test queries.
func (s *Settings) checkTable() error {
	if s.trace != "" {
		if err := sim.CheckHoldOut(s.files.trace); err != nil {
			return fmt.Errorf("data.trace: %s: %w", s.trace, err)
		}
	} else if s.files.table.Concept == nil {
		return fmt.Errorf("data.table: %s has no concept column to simulate users from, so data.trace must give a query log", s.table)
	}
	return nil
}

func (s *Settings) readPhotos(in *study.Inputs) (*imageFiles, error) {
	type photosKey struct{ folder string }
	files, err := study.Load(in, photosKey{s.photos}, func() (*imageFiles, error) {
		folder, err := photos.FindPhotos(s.photos)
		if err != nil {
			return nil, err
		}
		fmt.Fprintln(in.Messages, folder.Summary)
		if n := len(folder.Subfolders); n < 2 || n > sim.MaxConcepts {
			return nil, fmt.Errorf("%s needs a subfolder for each of 2 to %d concepts, and has %d", s.photos, sim.MaxConcepts, n)
		}
		meter := progress.Start(in.Messages, "photos", len(folder.Paths))
		defer meter.Stop()
		measured, err := folder.Measure(in.Context, in.Workers, func() { meter.Add(1) })
		return &imageFiles{photos: folder, measured: measured}, err
	})
	if err != nil {
		return nil, fmt.Errorf("data.photos: %w", err)
	}
	return files, nil
}
