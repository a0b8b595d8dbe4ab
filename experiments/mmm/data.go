package mmm

import (
	"errors"
	"io"
	"path/filepath"
	"slices"

	"github.com/cbirlab/cbirlab/algos/features"
	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/replace"
	"github.com/cbirlab/cbirlab/sim"
	"github.com/cbirlab/cbirlab/sim/dataset"
)

// Data is a corpus with its truth, and perhaps a log of queries. Without a log,
// the split simulates users from the concepts.
type Data struct {
	*sim.Collection
	Log []retrieval.Pattern

	index  *retrieval.ImageIndex // nil unless the corpus was indexed as it was read
	source []int                 // for dealt photos, the place of each image among the files
}

type dataInput struct {
	corpus sim.CorpusOptions
	files  *imageFiles
}

var dataStage = study.NewStage(func(t *study.Trial, in dataInput) (*Data, error) {
	d, files := new(Data), in.files
	var err error
	switch {
	case files == nil:
		d.Collection, err = sim.NewCollection(in.corpus, t.Stream("corpus"))
		return d, err
	case files.photos != nil:
		measured := files.photos.Table(files.measured, in.corpus.ColourFloor).Corpus.Features
		d.Collection, d.source, err = sim.Deal(measured, files.photos.Subfolder, in.corpus.DealOptions, t.Stream("corpus"))
		return d, err
	default:
		return &Data{Collection: &sim.Collection{Corpus: files.table.Corpus, Concept: files.table.Concept}, Log: files.trace, index: files.index}, nil
	}
})

func makeData(t *study.Trial, s *Settings) (*Data, error) {
	return dataStage.Get(t, dataInput{s.corpus, s.files})
}

// writeData writes the corpus, the training queries and the test queries.
func writeData(t *study.Trial, s *Settings, d *Data, dir string) error {
	p, truth, err := split(t, s, d)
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
		table.Images, table.Concepts = dataset.NumberedIDs("img", len(d.Database)), dataset.NumberedIDs("c", max(s.corpus.Concepts, slices.Max(append([]int{0}, d.Concept...))+1))
	}
	if s.generator != study.OwnData {
		table.Features = dataset.NumberedIDs("f", d.Features.Cols)
	}
	writeTrace := func(name string, trace []retrieval.Pattern) error {
		return replace.File(filepath.Join(dir, name), func(w io.Writer) error { return dataset.WriteTrace(w, trace, table.Images) })
	}
	return errors.Join(replace.File(filepath.Join(dir, "table.csv"), table.Write), writeTrace("trace.csv", p.Train), writeTrace("tests.csv", truth.Tests))
}
