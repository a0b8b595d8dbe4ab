package ratings

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/ranking"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/sim/dataset"
)

// RankingOptions holds the keys of the ranking metrics.
type RankingOptions struct {
	Top int
	// Relevant is the lowest held-out rating that counts as relevant, on the file's
	// own scale. It is minus infinity if any rating counts.
	Relevant float64
}

func (o *RankingOptions) keys() []study.Key {
	var names []string
	for _, m := range ranking.Measures {
		names = append(names, m.Name)
	}
	return []study.Key{
		study.Int(&o.Top, "score.top", 1, 1_000_000, "length of the list that the ranking metrics score").Labelled("Length of the list").ForMetrics(names...),
		study.Float(&o.Relevant, "score.relevant", -1e15, 1e15, "lowest held-out rating that counts as relevant, on the file's own scale; auto is any").
			OrAutoAs(math.Inf(-1)).Labelled("Lowest relevant rating").ForMetrics(names...),
	}
}

// check refuses a threshold that no rating of the file reaches.
func (o RankingOptions) check(file *dataset.Ratings) error {
	highest := file.Range[1]
	if o.Relevant > highest && file.Test != nil { // its ratings have no say in the range
		highest = file.Unscale(slices.Max(file.Test.Value))
	}
	if o.Relevant > highest {
		return fmt.Errorf("score.relevant = %g is above the highest rating, %g, so nothing would be relevant", o.Relevant, highest)
	}
	return nil
}

// checkSimulated refuses to rank the holes of a complete table if all or none of
// them would be relevant.
func (o RankingOptions) checkSimulated(metrics []string) error {
	for _, m := range ranking.Measures {
		if slices.Contains(metrics, m.Name) && !(o.Relevant > 0 && o.Relevant <= 1) {
			return fmt.Errorf("%s on simulated users needs a score.relevant above 0 and at most 1, since every hole is held out", m.Name)
		}
	}
	return nil
}

// RankBy returns the scorer that asks predict for each of the items.
func RankBy(predict Predictor, items int) ranking.Scorer {
	var rows, columns []int32
	return func(out []float32, stride int, users []int32) error {
		size := len(users) * items
		for len(columns) < size {
			columns = append(columns, int32(len(columns)%items))
		}
		rows = slices.Grow(rows[:0], size)[:size]
		for r, user := range users {
			row := rows[r*items:][:items]
			for i := range row {
				row[i] = user
			}
		}
		if err := predict(rows, columns[:size], out[:size]); err != nil {
			return err
		}
		if slices.ContainsFunc(out[:size], func(x float32) bool { return math.IsNaN(float64(x)) }) {
			return errors.New("bad answer: an item's score is not a number")
		}
		for r := len(users) - 1; r > 0; r-- {
			copy(out[r*stride:], out[r*items:][:items])
		}
		return nil
	}
}

// RankByProfile returns the scorer that has profile write each user's scores of all
// the items. That is several times as fast as RankBy.
func RankByProfile(profile func(user int, scores []float32), items int) ranking.Scorer {
	return func(out []float32, stride int, users []int32) error {
		for r, user := range users {
			profile(int(user), out[r*stride:][:items])
		}
		return nil
	}
}

// RankByPopularity returns the scorer that gives each item its number of ratings.
func RankByPopularity(x *algos.Sparse) ranking.Scorer {
	counts := make([]float32, x.Cols)
	for _, item := range x.Index {
		counts[item]++
	}
	return RankByProfile(func(_ int, scores []float32) { copy(scores, counts) }, x.Cols)
}

// Recommend calls visit for each user who has a relevant held-out rating, with the
// best Ranking.Top of the items that the user has no training rating for, and with
// the relevant items in rising order. Scoring the items counts as the method's time.
func (s *Scoring) Recommend(t *study.Trial, visit func(user int32, items, relevant []int32)) error {
	relevant := s.relevant()
	var users []int32
	for user := range relevant.Rows {
		if relevant.Start[user+1] > relevant.Start[user] {
			users = append(users, int32(user))
		}
	}
	score := s.Rank
	if score == nil {
		score = RankBy(s.Predict, relevant.Cols)
	}
	timed := func(out []float32, stride int, users []int32) error {
		if err := t.Context.Err(); err != nil {
			return err
		}
		return t.Timed(func() error { return score(out, stride, users) })
	}
	return ranking.Recommend(timed, s.Observed, users, s.Ranking.Top, t.Stream("ties").Uint64(), func(user int32, items []int32) {
		held, _ := relevant.Row(int(user))
		visit(user, items, held)
	})
}

// LowestRelevant returns score.relevant on the scale of Observed. It is scaled just
// as the ratings were, so that a rating which equals it reaches it.
func (truth *Truth) LowestRelevant() float32 {
	lowest := &algos.Sparse{Value: []float32{float32(truth.Ranking.Relevant)}}
	if truth.scale != nil {
		truth.scale.Scale(lowest)
	}
	return lowest.Value[0]
}

// relevant returns the hidden cells that count as relevant.
func (truth *Truth) relevant() *algos.Sparse {
	hidden := truth.Hidden()
	if math.IsInf(truth.Ranking.Relevant, -1) {
		return hidden
	}
	lowest := truth.LowestRelevant()
	kept := &algos.Sparse{Rows: hidden.Rows, Cols: hidden.Cols, Start: make([]int, hidden.Rows+1)}
	for user := range hidden.Rows {
		index, value := hidden.Row(user)
		for i, x := range value {
			if x >= lowest {
				kept.Index, kept.Value = append(kept.Index, index[i]), append(kept.Value, x)
			}
		}
		kept.Start[user+1] = len(kept.Index)
	}
	return kept
}

// measureRankings averages every measure over the users, once.
func (s *Scoring) measureRankings(t *study.Trial) error {
	if s.rankings != nil {
		return nil
	}
	means := make([]study.Mean, len(ranking.Measures))
	var result ranking.Result
	err := s.Recommend(t, func(user int32, items, relevant []int32) {
		result.Judge(items, relevant)
		for i, m := range ranking.Measures {
			means[i].Add(int(user), m.Of(result, s.Ranking.Top), 1)
		}
	})
	if err == nil {
		s.rankings = means
	}
	return err
}
