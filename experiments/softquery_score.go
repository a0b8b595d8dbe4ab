package experiments

import (
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/internal/kernel"
)

// softYardstick scores answers to one set of profiles.
type softYardstick struct {
	truth  *algos.Matrix // nil on real ratings
	hidden *algos.Sparse // the true values of the cells that no method sees
	images int           // in each class
	system []float32
	cir    softErrors
}

// softErrors says how good an answer is. A mean over nothing is NaN.
type softErrors struct{ quality, qualityHidden, rmse float64 }

func newSoftYardstick(p *profiles, images int) *softYardstick {
	y := &softYardstick{hidden: p.hidden(), images: images}
	if p.truth == nil {
		y.images, y.system = p.observed.Cols, algos.ColumnMeans(p.observed)
	} else {
		// As in the paper, the system profile is free of noise and holes.
		y.truth, y.system = p.truth.Cells, meanRow(p.truth.Cells)
	}
	y.cir = y.measure(func(int) []float32 { return y.system })
	return y
}

func meanRow(m *algos.Matrix) []float32 {
	sum, mean := make([]float64, m.Cols), make([]float32, m.Cols)
	for i := range m.Rows {
		kernel.Add(sum, m.Row(i), 1)
	}
	kernel.Scale(mean, sum, 1/float64(m.Rows))
	return mean
}

// measure averages Eq. 2 over the queries, one for each user and class. Over hidden
// cells a query that has none scores 0, but a real user who has none is left out.
func (y *softYardstick) measure(answer func(user int) []float32) softErrors {
	var quality, qualityHidden, squares, queries, queriesHidden float64
	guess := make([]float32, y.images)
	for u := range y.hidden.Rows {
		cells := answer(u)
		index, value := y.hidden.Row(u)
		for from := 0; from < len(cells); from += y.images {
			to := from + y.images
			if y.truth != nil {
				quality += algos.Similarity(cells[from:to], y.truth.Row(u)[from:to])
				queries++
			}
			n, _ := slices.BinarySearch(index, int32(to))
			if n == 0 {
				continue
			}
			for i, j := range index[:n] {
				guess[i] = cells[j]
			}
			qualityHidden += algos.Similarity(guess[:n], value[:n])
			squares += float64(float64(n) * algos.Euclidean.Between(guess[:n], value[:n]))
			queriesHidden++
			index, value = index[n:], value[n:]
		}
	}
	if queriesHidden > 0 {
		queriesHidden = max(queriesHidden, queries)
	}
	return softErrors{quality / queries, qualityHidden / queriesHidden, math.Sqrt(squares / float64(len(y.hidden.Value)))}
}

// score asks for one user's answer at a time, so that it never holds them all.
func (y *softYardstick) score(t *trial, a softAnswer) []score {
	e := y.cir
	if a.predict != nil {
		cells := make([]float32, y.hidden.Cols)
		e = y.measure(func(user int) []float32 {
			answer, _ := timed(t, func() ([]float32, error) { a.predict(user, cells); return cells, nil })
			return answer
		})
	}
	scores := []score{{metric: "quality_hidden", value: e.qualityHidden}, {metric: "rmse", value: e.rmse}}
	if y.truth == nil {
		return append(scores, improvement(e.qualityHidden, y.cir.qualityHidden))
	}
	if a.stored > 0 {
		scores = append(scores, score{metric: "storage", value: 100 * float64(a.stored) / float64(len(y.truth.Data))})
	}
	return append(scores, score{metric: "quality", value: e.quality}, improvement(e.quality, y.cir.quality))
}

// improvement is Eq. 4.
func improvement(quality, cir float64) score {
	if cir == 0 {
		return score{metric: "improvement", value: math.NaN()}
	}
	return score{metric: "improvement", value: 100 * (quality - cir) / cir}
}
