package experiments

import (
	"fmt"
	"sync"
	"testing"

	"github.com/cbirlab/cbirlab/algos/retrieval"
)

// mmmAt returns the prepared settings of a corpus scale times the paper's size.
func mmmAt(tb testing.TB, scale float64) *mmmSettings {
	s := defaultMMMSettings()
	s.corpus.Images, s.users.Train = int(18_700*scale), int(paperTrainQueries*scale)
	s.corpus.Databases, s.corpus.Groups, s.corpus.Concepts = int(12*max(1, scale)), int(3*max(1, scale)), int(72*scale)
	if _, err := s.prepare(nil); err != nil {
		tb.Fatal(err)
	}
	return &s
}

func mmmTrialOf(tb testing.TB) *trial {
	return &trial{ctx: tb.Context(), seed: 1, workers: 1, stages: new(stages)}
}

// BenchmarkMMMStudy times one trial of MMM Serial and MMM Cluster, data included.
func BenchmarkMMMStudy(b *testing.B) {
	for _, scale := range []float64{1, 10} {
		b.Run(fmt.Sprintf("x%g", scale), func(b *testing.B) {
			s := mmmAt(b, scale)
			for b.Loop() {
				t := mmmTrialOf(b)
				for _, m := range mmmMethods[:2] {
					if _, err := mmmTrial(t, s, s, m); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}

// BenchmarkMMMMethod times each method, and each ranker in co-access clusters,
// from building the model to ranking 160 queries.
func BenchmarkMMMMethod(b *testing.B) {
	for _, scale := range []float64{1, 10} {
		s := mmmAt(b, scale)
		makeData := sync.OnceValues(func() (*mmmData, error) { return s.data(mmmTrialOf(b)) })
		run := func(name string, m mmmMethod, ranker retrieval.Ranker) {
			b.Run(fmt.Sprintf("%s/x%g", name, scale), func(b *testing.B) {
				data, err := makeData()
				if err != nil {
					b.Fatal(err)
				}
				for b.Loop() {
					task := data.task(mmmTrialOf(b), s.mmmModelKeys)
					task.Ranker = ranker
					if _, err := task.answer(m); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
		for _, m := range mmmMethods {
			if !m.reference && (m.name != "exact" || scale == 1) {
				run(m.name, m.run, retrieval.RankMMM)
			}
		}
		for _, ranker := range retrieval.Rankers() {
			run("ranker="+string(ranker), clusterByCoAccess, ranker)
		}
		run("serial-diffusion", searchSerially, retrieval.RankDiffusion)
	}
}
