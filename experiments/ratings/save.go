package ratings

import (
	"cmp"
	"io"
	"iter"
	"path/filepath"
	"slices"

	"github.com/cbirlab/cbirlab/experiments/ranking"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/internal/replace"
)

// AnswerWriter returns a study's WriteAnswer. It writes predictions.csv and, if a
// ranking metric was scored, TREC's run.txt and qrels.txt.
func AnswerWriter[S, A, T any](scoring func(*study.Trial, A, T) (*Scoring, error)) func(*study.Trial, *S, A, T, string) error {
	return func(t *study.Trial, _ *S, answer A, truth T, dir string) error {
		s, err := scoring(t, answer, truth)
		if err != nil {
			return err
		}
		err = replace.File(filepath.Join(dir, "predictions.csv"), func(w io.Writer) error { return s.writePredictions(t, w) })
		if err != nil || s.rankings == nil {
			return err
		}
		return s.writeRankings(t, dir)
	}
}

func (s *Scoring) writePredictions(t *study.Trial, w io.Writer) error {
	ids, out := s.ids(), delimited.NewWriter(w)
	out.Header("user", "item", "rating", "prediction")
	err := s.Guesses(t, s.Predict, func(user int, guesses, actual []float32) {
		items, _ := s.Hidden().Row(user)
		for i, item := range items {
			out.Text(ids.Users[user])
			out.Text(ids.Items[item])
			out.Float(ids.Unscale(actual[i]))
			out.Float(ids.Unscale(guesses[i]))
			out.End()
		}
	})
	return cmp.Or(err, out.Flush())
}

func (s *Scoring) writeRankings(t *study.Trial, dir string) error {
	var users []int32
	var lists, judgments [][]int32
	err := s.Recommend(t, func(user int32, items, relevant []int32) {
		users, lists, judgments = append(users, user), append(lists, slices.Clone(items)), append(judgments, relevant)
	})
	if err != nil {
		return err
	}
	ids := s.ids()
	named := func(lists [][]int32) iter.Seq2[string, []string] {
		return func(yield func(string, []string) bool) {
			for i, list := range lists {
				var items []string
				for _, item := range list {
					items = append(items, ids.Items[item])
				}
				if !yield(ids.Users[users[i]], items) {
					return
				}
			}
		}
	}
	return cmp.Or(
		replace.File(filepath.Join(dir, "run.txt"), func(w io.Writer) error { return ranking.WriteRun(w, "cbirlab", named(lists)) }),
		replace.File(filepath.Join(dir, "qrels.txt"), func(w io.Writer) error { return ranking.WriteQrels(w, named(judgments)) }),
	)
}
