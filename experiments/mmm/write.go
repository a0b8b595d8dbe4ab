package mmm

import (
	"errors"
	"io"
	"iter"
	"math"
	"path/filepath"
	"strconv"

	"github.com/cbirlab/cbirlab/algos/features"
	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/experiments/ranking"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/internal/replace"
	"github.com/cbirlab/cbirlab/sim/dataset"
)

// tableOf returns the data with the names of its images, databases and concepts.
func (s *Settings) tableOf(d *Data) *dataset.ImageTable {
	if s.files != nil {
		return s.files.table
	}
	table := &dataset.ImageTable{Corpus: d.Corpus, Concept: d.Concept,
		Databases: dataset.NumberedIDs("db", d.Databases), Features: features.ImageFeatureNames()}
	if s.folder != nil {
		table.Images, table.Concepts = study.Reordered(s.folder.Paths, d.source), s.folder.Subfolders
		return table
	}
	concepts := s.corpus.Concepts
	for _, concept := range d.Concept {
		concepts = max(concepts, concept+1)
	}
	table.Images, table.Concepts = dataset.NumberedIDs("img", len(d.Database)), dataset.NumberedIDs("c", concepts)
	if s.generator != study.OwnData {
		table.Features = dataset.NumberedIDs("f", d.Features.Cols)
	}
	return table
}

// writeData writes the corpus, the training queries and the test queries.
func writeData(t *study.Trial, s *Settings, d *Data, dir string) error {
	p, truth, err := split(t, s, d)
	if err != nil {
		return err
	}
	table := s.tableOf(d)
	writeTrace := func(name string, trace []retrieval.Pattern) error {
		return replace.File(filepath.Join(dir, name), func(w io.Writer) error { return dataset.WriteTrace(w, trace, table.Images) })
	}
	return errors.Join(replace.File(filepath.Join(dir, "table.csv"), table.Write), writeTrace("trace.csv", p.Train), writeTrace("tests.csv", truth.Tests))
}

// A topic is one query of the TREC files.
type topic struct {
	name   string
	test   retrieval.Pattern
	weight float64
}

// mostTopics bounds the files of a log with large frequencies.
const mostTopics = 100_000

// topics names the tests that have something to find. trec_eval counts each topic
// once, so a pattern is a topic as often as it occurred. If that cannot be, because
// a frequency is not whole or they are too large, each is one topic with a weight.
func (truth *Truth) topics() (topics []topic) {
	total, whole := 0.0, true
	for _, p := range truth.Tests {
		total, whole = total+p.Freq, whole && p.Freq == math.Trunc(p.Freq)
	}
	for _, p := range truth.Tests {
		copies := 1
		if whole && total <= mostTopics {
			copies = int(p.Freq)
		}
		for c := 0; c < copies && truth.relevantCount(p) > 0; c++ {
			topics = append(topics, topic{"q" + strconv.Itoa(len(topics)+1), p, p.Freq / float64(copies)})
		}
	}
	return topics
}

// writeAnswer writes the rankings, cut at score.top, and the relevant images in
// TREC's formats, and the query image and weight of each topic.
func writeAnswer(_ *study.Trial, s *Settings, a *Answer, truth *Truth, dir string) error {
	if a.Rankings == nil {
		return errors.New("no metric of this config reads the rankings, so none were made; add accuracy to score.metrics")
	}
	ids, topics := s.tableOf(truth.Data).Images, truth.topics()
	lists := func(images func(retrieval.Pattern) []int) iter.Seq2[string, []string] {
		return func(yield func(string, []string) bool) {
			for _, topic := range topics {
				if !yield(topic.name, study.Reordered(ids, images(topic.test))) {
					return
				}
			}
		}
	}
	ranked := func(p retrieval.Pattern) []int { return truth.ranking(a.Rankings, p, s.top) }
	return errors.Join(
		replace.File(filepath.Join(dir, "run.txt"), func(w io.Writer) error { return ranking.WriteRun(w, "cbirlab", lists(ranked)) }),
		replace.File(filepath.Join(dir, "qrels.txt"), func(w io.Writer) error { return ranking.WriteQrels(w, lists(truth.Relevant)) }),
		replace.File(filepath.Join(dir, "queries.csv"), func(w io.Writer) error {
			out := delimited.NewWriter(w)
			out.Header("query", "image", "weight")
			for _, topic := range topics {
				out.Text(topic.name)
				out.Text(ids[topic.test.Query])
				out.Float(topic.weight)
				out.End()
			}
			return out.Flush()
		}))
}
