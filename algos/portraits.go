package algos

import (
	"cmp"
	"math"
	"slices"
)

// A Portrait says what marks one cluster out from the other rows.
type Portrait struct {
	Rows, Cells int
	Mean        float64 // of the cells; NaN if there are none
	// Higher and Lower hold the columns in which the cluster's cells differ most
	// clearly from the others', after each row's offset is taken out. Commoner holds
	// the columns that a clearly larger share of its rows have. The clearest is first.
	Higher, Lower, Commoner []Mark
}

// A Mark is a column in which a cluster differs from the other rows.
type Mark struct {
	Column int
	// Inside and Outside are the mean cells, less their rows' offsets, or the shares
	// of the rows that have the column.
	Inside, Outside float64

	clarity float64 // the size of the difference, in standard errors
}

// leastClarity is the number of standard errors that make a difference a Mark.
const leastClarity = 2

// Portraits describes each of k clusters, with at most so many marks of each kind.
// The clusters were made from these same cells, so a mark is no test of significance.
func Portraits(x *Sparse, labels []int, k, marks int) ([]Portrait, error) {
	if err := cmp.Or(x.validate(), checkLabels(labels, x.Rows, k)); err != nil {
		return nil, err
	}
	item, offset := biasTerms(x)
	levelled := x.minus(func(i, _ int) float32 { return float32(offset[i]) })
	_, variance := levelled.minus(func(_, j int) float32 { return float32(item[j]) }).moments()
	all, inside, members := make([]cellSum, x.Cols), make([]cellSum, x.Cols), make([][]int, k)
	addCells(all, levelled.Index, levelled.Value)
	for i, c := range labels {
		members[c] = append(members[c], i)
	}
	portraits := make([]Portrait, k)
	for c, rows := range members {
		p := &portraits[c]
		clear(inside)
		for _, i := range rows {
			index, value := levelled.Row(i)
			addCells(inside, index, value)
			_, value = x.Row(i)
			for _, v := range value {
				p.Mean += float64(v)
			}
			p.Cells += len(value)
		}
		p.Rows, p.Mean = len(rows), p.Mean/float64(p.Cells)
		for j, in := range inside {
			out, share := cellSum{all[j].total - in.total, all[j].count - in.count}, all[j].count/float64(x.Rows)
			value := newMark(j, in, out, max(variance, leastNoise))
			presence := newMark(j, cellSum{in.count, float64(p.Rows)}, cellSum{out.count, float64(x.Rows - p.Rows)}, share*(1-share))
			if value.Inside > value.Outside {
				p.Higher = keepClearest(p.Higher, value, marks)
			} else {
				p.Lower = keepClearest(p.Lower, value, marks)
			}
			if presence.Inside > presence.Outside {
				p.Commoner = keepClearest(p.Commoner, presence, marks)
			}
		}
	}
	return portraits, nil
}

// newMark compares two means of numbers that have the given variance.
func newMark(column int, in, out cellSum, variance float64) Mark {
	if in.count == 0 || out.count == 0 || variance == 0 {
		return Mark{}
	}
	m := Mark{Column: column, Inside: in.total / in.count, Outside: out.total / out.count}
	m.clarity = math.Abs(m.Inside-m.Outside) / math.Sqrt(variance*(1/in.count+1/out.count))
	return m
}

// keepClearest adds m to a list of at most so many marks, if it belongs there.
func keepClearest(marks []Mark, m Mark, most int) []Mark {
	if m.clarity < leastClarity {
		return marks
	}
	at := len(marks)
	for at > 0 && marks[at-1].clarity < m.clarity {
		at--
	}
	return slices.Insert(marks, at, m)[:min(len(marks)+1, max(0, most))]
}
