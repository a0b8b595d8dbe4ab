package mmm

import (
	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/sim"
)

// Data is a corpus with its truth, and perhaps a log of queries. Without a log,
// the split simulates users from the concepts.
type Data struct {
	*sim.Collection
	Log []retrieval.Pattern

	times  []float64             // of each pattern of Log, or nil
	tests  []retrieval.Pattern   // nil unless they were given; Log is then all for training
	index  *retrieval.ImageIndex // nil for the corpus of a generator in Go, which the split indexes
	source []int                 // for dealt photos, the place of each image among the files
}

// sampled returns the number that an image has in every repeat. Dealing photos to
// databases numbers them anew each time.
func (d *Data) sampled(image int) int {
	if d.source != nil {
		return d.source[image]
	}
	return image
}

type dataInput struct {
	corpus sim.CorpusOptions
	folder *photoFiles
	files  *imageFiles
}

var dataStage = study.NewStage(func(t *study.Trial, in dataInput) (d *Data, err error) {
	d = new(Data)
	switch f := in.files; {
	case f != nil:
		d.Collection = &sim.Collection{Corpus: f.index.Corpus, Concept: f.table.Concept}
		d.Log, d.times, d.tests, d.index = f.log.Patterns, f.log.Times, f.tests, f.index
		return d, nil
	case in.folder != nil:
		measured := in.folder.Table(in.folder.measured, in.corpus.ColourFloor).Corpus.Features
		d.Collection, d.source, err = sim.Deal(measured, in.folder.Subfolder, in.corpus.DealOptions, t.Stream("corpus"))
	default:
		d.Collection, err = sim.NewCollection(in.corpus, t.Stream("corpus"))
	}
	if err == nil {
		d.index, err = retrieval.NewImageIndex(d.Corpus)
	}
	return d, err
})

func makeData(t *study.Trial, s *Settings) (*Data, error) {
	return dataStage.Get(t, dataInput{s.corpus, s.folder, s.files})
}
