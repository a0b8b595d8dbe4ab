package sim

import (
	"fmt"
	"slices"
	"testing"

	"github.com/cbirlab/cbirlab/algos/retrieval"
)

// smallTrace has three patterns, one of them of a lone image, for each of ten query
// images. A last query image lists no other. The time of pattern k is k.
func smallTrace() (log Trace) {
	for q := range 10 {
		for _, images := range [][]int{{q}, {q, 20}, {q, 21}} {
			log.Patterns = append(log.Patterns, retrieval.Pattern{Query: q, Images: images, Freq: 1})
		}
	}
	log.Patterns = append(log.Patterns, retrieval.Pattern{Query: 20, Images: []int{20}, Freq: 1})
	for k := range log.Patterns {
		log.Times = append(log.Times, float64(k))
	}
	return log
}

func TestFoldsOfATraceTestEachQueryImageOnceAndNeverTrainOnIt(t *testing.T) {
	tested := make([]int, 10)
	for fold := range 5 {
		train, test, err := SplitTrace(smallTrace(), SplitOptions{Kind: SplitKFold, Folds: 5, Fold: fold}, Stream(1, 0, ""))
		if err != nil || len(train.Patterns) != 25 || len(test.Patterns) != 4 {
			t.Fatalf("%d to train and %d to test, %v; want 25 and 4", len(train.Patterns), len(test.Patterns), err)
		}
		for _, held := range test.Patterns {
			tested[held.Query]++
			if slices.ContainsFunc(train.Patterns, func(p retrieval.Pattern) bool { return p.Query == held.Query }) {
				t.Errorf("query %d is on both sides", held.Query)
			}
		}
		_, random, _ := SplitTrace(smallTrace(), SplitOptions{Kind: SplitRandom, Holdout: 0.2}, Stream(1, 0, ""))
		if same := slices.Equal(random.Times, test.Times); same != (fold == 0) {
			t.Errorf("a random fifth has the patterns %v, and fold %d has %v", random.Times, fold, test.Times)
		}
	}
	if !slices.Equal(tested, slices.Repeat([]int{2}, 10)) {
		t.Errorf("patterns tested for each query image: %v", tested)
	}
}

func TestATemporalSplitTestsTheLatestPatterns(t *testing.T) {
	train, test, err := SplitTrace(smallTrace(), SplitOptions{Kind: SplitTemporal, Holdout: 0.2}, nil)
	if err != nil || len(train.Times) != 25 || !slices.Equal(test.Times, []float64{25, 26, 28, 29}) {
		t.Errorf("trains on %v and tests %v; %v", train.Times, test.Times, err)
	}
}

func TestTracesThatCannotBeSplit(t *testing.T) {
	log, random, temporal := smallTrace(), SplitOptions{Kind: SplitRandom, Holdout: 0.2}, SplitOptions{Kind: SplitTemporal, Holdout: 0.03}
	for name, c := range map[string]struct {
		Trace
		SplitOptions
	}{
		"empty":           {Trace{}, random},
		"one query image": {Trace{Patterns: log.Patterns[:4]}, random},
		"no times":        {Trace{Patterns: log.Patterns}, temporal},
		"one time":        {Trace{log.Patterns, make([]float64, 31)}, temporal},
		"a lone image":    {log, temporal},
		"too many folds":  {log, SplitOptions{Kind: SplitKFold, Folds: 11}},
		"by user":         {log, SplitOptions{Kind: SplitUser, Holdout: 0.2}},
	} {
		if _, _, err := SplitTrace(c.Trace, c.SplitOptions, Stream(1, 0, "")); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func ExampleMergePatterns() {
	fmt.Println(MergePatterns([]retrieval.Pattern{
		{Query: 1, Images: []int{1, 2}, Freq: 1}, {Query: 2, Images: []int{1, 2}, Freq: 1}, {Query: 1, Images: []int{1, 2}, Freq: 2}}))
	// Output: [{1 [1 2] 3} {2 [1 2] 1}]
}
