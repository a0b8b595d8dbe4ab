package softquery

import (
	"slices"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/ratings"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/kernel"
)

// Truth is what scores an answer.
type Truth struct {
	*ratings.Truth
	Images int // in each class

	skipHidden bool // no metric of the run reads the hidden cells apart
	source     *source
	cir        *scores // of the system profile
}

type truthInput struct {
	split      ratings.Split
	images     int
	skipHidden bool
}

var truthStage = study.NewStage(func(t *study.Trial, in truthInput) (_ *Truth, err error) {
	truth := &Truth{Truth: in.split.Truth, Images: in.images, skipHidden: in.skipHidden && in.split.Truth.Complete != nil,
		source: &source{cells: in.split.Observed}}
	if truth.Complete == nil {
		truth.source.system = algos.ColumnMeans(in.split.Observed)
	} else {
		truth.source.system = meanRow(truth.Complete) // as in the paper, free of noise and holes
	}
	truth.cir = new(scores)
	for user := range in.split.Observed.Rows {
		truth.add(truth.cir, user, truth.source.system)
	}
	return truth, nil
})

func meanRow(m *algos.Matrix) []float32 {
	sum, mean := make([]float64, m.Cols), make([]float32, m.Cols)
	for i := range m.Rows {
		kernel.Add(sum, m.Row(i), 1)
	}
	kernel.Scale(mean, sum, 1/float64(m.Rows))
	return mean
}

// scores says how good an answer is. The first two average Eq. 2 over the queries,
// one for each user and class. Over hidden cells a simulated query that has none
// scores 0, but a real user who has none is left out.
type scores struct {
	quality, qualityHidden study.Mean
	errors                 ratings.Errors
	guesses                []float32 // a buffer
}

// add scores all of one user's memberships.
func (truth *Truth) add(s *scores, user int, cells []float32) {
	for from := 0; truth.Complete != nil && from < len(cells); from += truth.Images {
		s.quality.Add(user, algos.Similarity(cells[from:][:truth.Images], truth.Complete.Row(user)[from:][:truth.Images]), 1)
	}
	if truth.skipHidden {
		return
	}
	index, _ := truth.Hidden().Row(user)
	s.guesses = slices.Grow(s.guesses[:0], len(index))[:len(index)]
	for i, j := range index {
		s.guesses[i] = cells[j]
	}
	truth.addHidden(s, user, s.guesses)
}

// addHidden scores the guesses at one user's hidden cells.
func (truth *Truth) addHidden(s *scores, user int, guesses []float32) {
	hidden := truth.Hidden()
	index, actual := hidden.Row(user)
	for to := truth.Images; to <= hidden.Cols; to += truth.Images {
		n, _ := slices.BinarySearch(index, int32(to))
		if n > 0 {
			s.qualityHidden.Add(user, algos.Similarity(guesses[:n], actual[:n]), 1)
			s.errors.Add(truth.Truth, user, guesses[:n], actual[:n])
			index, guesses, actual = index[n:], guesses[n:], actual[n:]
		} else if truth.Complete != nil && len(hidden.Value) > 0 {
			s.qualityHidden.Add(user, 0, 1)
		}
	}
}

// blockCells is about the number of memberships that are held at once.
const blockCells = 1 << 15

// measure scores an answer, a few users at a time, and keeps the result for the
// other metrics.
func (truth *Truth) measure(t *study.Trial, a *Answer) (*scores, error) {
	if a.system {
		return truth.cir, nil
	}
	if a.measured != nil {
		return a.measured, nil
	}
	s := new(scores)
	a.measured = s
	if truth.Complete == nil && a.Predict != nil {
		return s, truth.Guesses(t, a.Predict, func(user int, guesses, _ []float32) { truth.addHidden(s, user, guesses) })
	}
	users, cells := truth.Size()
	var scale ratings.ScaleCheck
	block := algos.NewMatrix(min(users, 1+blockCells/cells), cells)
	for from := 0; from < users; from += block.Rows {
		block.Rows = min(block.Rows, users-from)
		block.Data = block.Data[:block.Rows*cells]
		if err := t.Timed(func() error { return a.profiles(block, from) }); err != nil {
			return nil, err
		}
		if !a.inRange {
			if err := scale.Clamp(block.Data); err != nil {
				return nil, err
			}
		}
		for row := range block.Rows {
			truth.add(s, from+row, block.Row(row))
		}
	}
	return s, scale.Err("the predictions")
}

// Scoring returns the answer as the metrics on held-out cells see it.
func (a *Answer) Scoring(t *study.Trial, truth *Truth) (*ratings.Scoring, error) {
	if a.scoring != nil {
		return a.scoring, nil
	}
	measured, err := truth.measure(t, a)
	if err != nil {
		return nil, err
	}
	a.scoring = &ratings.Scoring{Truth: truth.Truth, Predict: a.Predict, Rank: a.Rank, Measured: &measured.errors}
	if a.Predict == nil {
		a.scoring.Predict = a.fromProfiles(truth.Hidden().Cols)
	}
	if a.Rank == nil && a.Profile != nil {
		a.scoring.Rank = ratings.RankByProfile(a.Profile, truth.Hidden().Cols)
	}
	return a.scoring, nil
}

// fromProfiles predicts cells by asking for the profile of each user in turn.
func (a *Answer) fromProfiles(cells int) ratings.Predictor {
	var profile []float32
	return func(rows, columns []int32, out []float32) error {
		profile = slices.Grow(profile[:0], cells)[:cells]
		for i, user := range rows {
			if i == 0 || user != rows[i-1] {
				a.Profile(int(user), profile)
			}
			out[i] = profile[columns[i]]
		}
		return nil
	}
}

// profiles fills the block with the memberships of the users from the given one on.
func (a *Answer) profiles(block *algos.Matrix, from int) error {
	if a.Profile != nil {
		for row := range block.Rows {
			a.Profile(from+row, block.Row(row))
		}
		return nil
	}
	rows, columns := make([]int32, len(block.Data)), make([]int32, len(block.Data))
	for i := range block.Data {
		rows[i], columns[i] = int32(from+i/block.Cols), int32(i%block.Cols)
	}
	return a.Predict(rows, columns, block.Data)
}
