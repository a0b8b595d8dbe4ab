package mmm

import (
	"fmt"
	"slices"

	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/sim"
)

// The notes tell the reader of a result where the labels have helped the methods,
// and what limits the scores.
const (
	noteDealtPhotos = "the databases were dealt and the log was simulated from the photos' folders, which also decide what is relevant; " +
		"so a method that learns from the log, or that searches only some databases, has indirect help from those labels"
	noteSimulatedLog = "the log was simulated from the concepts, which also decide what is relevant; " +
		"so a method that learns from the log has indirect help from those labels"
	noteLabelledDatabases = "the databases follow the concepts, which decide what is relevant; " +
		"so a method that searches only the query's own database, or a few, has help from those labels"
)

// describe returns the notes that follow from the files alone.
func (f *imageFiles) describe() (notes []string) {
	c, concept := f.index.Corpus, f.table.Concept
	if concept != nil && c.Databases > 1 && (determines(c.Database, concept) || determines(concept, c.Database)) {
		notes = append(notes, noteLabelledDatabases)
	}
	if best := f.ceiling(); best < 95 {
		notes = append(notes, fmt.Sprintf("few images are relevant to a query, so a perfect ranking would have an accuracy of only about %.3g%%; the metric ceiling has it for each trial", best))
	}
	return notes
}

// describeSplit counts the queries that a split of the user's log cannot test, and
// the tests that its training part knows nothing about.
func (s *Settings) describeSplit(train, tests []retrieval.Pattern) (notes []string) {
	f := s.files
	if lone := count(f.log.Patterns, isLone); lone > 0 && f.tests == nil {
		notes = append(notes, fmt.Sprintf("%d of the log's %d patterns list no second image, so they are never tests", lone, len(f.log.Patterns)))
	}
	accessed := make([]bool, len(f.table.Images))
	for _, p := range train {
		for _, i := range p.Images {
			accessed[i] = true
		}
	}
	unseen := count(tests, func(p retrieval.Pattern) bool { return !accessed[p.Query] })
	if unseen == 0 || train == nil {
		return notes
	}
	share := fmt.Sprintf("%d of the %d", unseen, len(tests))
	if f.tests == nil && s.split.Kind != sim.SplitTemporal { // each repeat has another split
		share = "in one sample split, " + share
	}
	return append(notes, share+" test queries start from an image that the training log lacks; they are scored like the others")
}

func count(patterns []retrieval.Pattern, counts func(retrieval.Pattern) bool) (n int) {
	for _, p := range patterns {
		if counts(p) {
			n++
		}
	}
	return n
}

// determines reports whether images that agree in a also agree in b.
func determines(a, b []int) bool {
	goesWith := map[int]int{}
	for i := range a {
		if other, seen := goesWith[a[i]]; seen && other != b[i] {
			return false
		}
		goesWith[a[i]] = b[i]
	}
	return true
}

// ceiling returns the accuracy of a perfect ranking, over all the queries that may be tested.
func (f *imageFiles) ceiling() float64 {
	tests := f.tests
	if tests == nil {
		tests = slices.DeleteFunc(slices.Clone(f.log.Patterns), isLone)
	}
	if f.log.Patterns == nil && f.tests == nil {
		tests = make([]retrieval.Pattern, len(f.table.Concept))
		for i := range tests {
			tests[i] = retrieval.Pattern{Query: i, Freq: 1}
		}
	}
	d := &Data{Collection: &sim.Collection{Corpus: f.index.Corpus, Concept: f.table.Concept}}
	truth := &Truth{Data: d, Tested: newTested(d, f.index, sim.Trace{}, tests)}
	return truth.byScope(nil, truth.foundAtBest)[0].Value
}
