package mmm

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/cbirlab/cbirlab/algos/features"
	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/progress"
	"github.com/cbirlab/cbirlab/sim"
	"github.com/cbirlab/cbirlab/sim/dataset"
	"github.com/cbirlab/cbirlab/sim/photos"
)

// imageFiles is what a user's table, vectors and traces hold.
type imageFiles struct {
	table *dataset.ImageTable
	index *retrieval.ImageIndex
	log   sim.Trace           // to learn from, or to split
	tests []retrieval.Pattern // of a given test trace
	notes []string
}

// readImageFiles reads the files and says what they hold. It makes no index.
func readImageFiles(paths dataset.ImageFiles, messages io.Writer) (*imageFiles, error) {
	images, err := dataset.ReadImages(paths)
	if err != nil {
		return nil, err
	}
	f := &imageFiles{table: images.ImageTable}
	fmt.Fprintln(messages, images.Summary)
	if images.Trace != nil {
		fmt.Fprintln(messages, images.Trace.Summary)
		f.log = sim.Trace{Patterns: images.Trace.Patterns, Times: images.Trace.Times}
	}
	if images.Test != nil {
		fmt.Fprintln(messages, images.Test.Summary)
		f.tests = images.Test.Patterns
	}
	return f, nil
}

// makeIndex indexes the corpus that was read, perhaps with changes.
func (f *imageFiles) makeIndex(c retrieval.Corpus, paths dataset.ImageFiles) (err error) {
	if f.index, err = retrieval.NewImageIndex(&c); err != nil {
		return fmt.Errorf("%s: %w", cmp.Or(paths.Table, paths.Vectors, paths.Trace), err)
	}
	return nil
}

// loadImageFiles reads the files once for all the trials of a run.
func loadImageFiles(in *study.Inputs, paths dataset.ImageFiles) (*imageFiles, error) {
	return study.Load(in, paths, func() (*imageFiles, error) {
		f, err := readImageFiles(paths, in.Messages)
		if err != nil {
			return nil, err
		}
		corpus := *f.table.Corpus
		corpus.TieRank = neutralTieRank(len(corpus.Database))
		if err := f.makeIndex(corpus, paths); err != nil {
			return nil, err
		}
		if err := f.keepTestable(paths.Test); err != nil {
			return nil, err
		}
		f.notes = append(f.notes, f.describe()...)
		return f, nil
	})
}

// neutralTieRank returns a fixed random order for ties. A table is often sorted by
// concept or by popularity, and ties that went by its order would favour its head.
func neutralTieRank(images int) []int { return sim.Stream(0, 0, "ties").Perm(images) }

// isLone reports whether a pattern lists nothing but its query.
func isLone(p retrieval.Pattern) bool { return len(p.Images) == 1 }

// keepTestable leaves out the given tests for which nothing is relevant.
func (f *imageFiles) keepTestable(path string) error {
	if path == "" || f.table.Concept != nil {
		return nil
	}
	all := len(f.tests)
	f.tests = slices.DeleteFunc(f.tests, isLone)
	switch lone := all - len(f.tests); {
	case lone == all:
		return fmt.Errorf("data.test: no query of %s lists a second image, and there are no concepts, so nothing is relevant to any", path)
	case lone > 0:
		f.notes = append(f.notes, fmt.Sprintf("%d of the %d distinct test queries list no second image, so there is nothing to find and they are not scored", lone, all))
	}
	return nil
}

// suitedRanker returns the study's default ranker. The features of a table are taken
// for the paper's shares, unless some are negative.
func (f *imageFiles) suitedRanker(paths dataset.ImageFiles) retrieval.Ranker {
	switch {
	case paths.Vectors != "" || f.index.Signed():
		return retrieval.RankCosine
	case paths.Table == "":
		return retrieval.RankBlend
	}
	return retrieval.RankMMM
}

func (f *imageFiles) size() size {
	z := size{images: len(f.index.Database), features: f.index.Features.Cols, databases: f.index.Databases}
	z.addLog(f.log.Patterns)
	z.addLog(f.tests)
	return z
}

// checkRanker reports whether a ranker can read the images.
func (f *imageFiles) checkRanker(ranker retrieval.Ranker) error {
	if len(f.table.Features) == 0 && !ranker.Info().UsesLog {
		return fmt.Errorf("the ranker %s compares features, and the images have none; blend, pagerank, affinity and popular need only the log", ranker)
	}
	return f.index.CheckRanker(ranker)
}

// checkMethod reports whether a built-in method can read the images.
func (f *imageFiles) checkMethod(name string) error {
	if slices.Contains(similarityMethods, name) && f.index.Signed() {
		return fmt.Errorf("%w; the methods serial, coaccess and adaptive take signed vectors", f.index.CheckShares("the method "+name))
	}
	return nil
}

// photoFiles is a folder of photos with a subfolder for each concept.
type photoFiles struct {
	*photos.PhotoFolder
	measured []features.RawFeatures // before the colour floor, so that it can be swept
}

func loadPhotos(in *study.Inputs, path string) (*photoFiles, error) {
	type photosKey struct{ folder string }
	return study.Load(in, photosKey{path}, func() (*photoFiles, error) {
		folder, err := photos.FindPhotos(path)
		if err != nil {
			return nil, err
		}
		fmt.Fprintln(in.Messages, folder.Summary)
		if n := len(folder.Subfolders); n < 2 || n > sim.MaxConcepts {
			return nil, fmt.Errorf("%s needs a subfolder for each of 2 to %d concepts, and has %d", path, sim.MaxConcepts, n)
		}
		folder.Cache = photos.UserCache(path)
		meter := progress.Start(in.Messages, "photos", len(folder.Paths))
		defer meter.Stop()
		measured, err := folder.Measure(in.Context, in.Workers, func() { meter.Add(1) })
		return &photoFiles{folder, measured}, err
	})
}
