package ratings

import (
	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/ranking"
	"github.com/cbirlab/cbirlab/experiments/study"
)

// Shuffled is a table with its users in a random order. Generators and files often
// list users by their true cluster, and a method could read the truth from that.
type Shuffled struct {
	Cells *algos.Sparse
	Order []int // for each of its rows, the user's row in the first order
	Place []int // the inverse of Order
}

var shuffleStage = study.NewStage(func(t *study.Trial, x *algos.Sparse) (*Shuffled, error) {
	s := &Shuffled{Order: t.Stream("shuffle").Perm(x.Rows), Place: make([]int, x.Rows)}
	s.Cells = x.PickRows(s.Order)
	for row, user := range s.Order {
		s.Place[user] = row
	}
	return s, nil
})

// Shuffle returns the table with its users shuffled.
func Shuffle(t *study.Trial, x *algos.Sparse) *Shuffled {
	s, _ := shuffleStage.Get(t, x)
	return s
}

// Rows returns the shuffled rows of users in the first order.
func (s *Shuffled) Rows(users []int32) []int32 {
	rows := make([]int32, len(users))
	for i, user := range users {
		rows[i] = int32(s.Place[user])
	}
	return rows
}

// Predictor returns predict for users in the first order. It keeps nil.
func (s *Shuffled) Predictor(predict Predictor) Predictor {
	if predict == nil {
		return nil
	}
	return func(users, columns []int32, out []float32) error { return predict(s.Rows(users), columns, out) }
}

// Scorer returns score for users in the first order. It keeps nil.
func (s *Shuffled) Scorer(score ranking.Scorer) ranking.Scorer {
	if score == nil {
		return nil
	}
	return func(out []float32, stride int, users []int32) error { return score(out, stride, s.Rows(users)) }
}

// Matrix returns m, which has a row for each shuffled user, in the first order.
// It keeps nil.
func (s *Shuffled) Matrix(m *algos.Matrix) *algos.Matrix {
	if m == nil {
		return nil
	}
	restored := algos.NewMatrix(m.Rows, m.Cols)
	for user, row := range s.Place {
		copy(restored.Row(user), m.Row(row))
	}
	return restored
}
