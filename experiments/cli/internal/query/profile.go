package query

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/algos/softquery"
	"github.com/cbirlab/cbirlab/internal/suggest"
	"github.com/cbirlab/cbirlab/sim/dataset"
)

// origin says where a membership came from.
type origin uint8

const (
	fromEvaluators origin = iota
	fromSystem            // wholly, or in place of some evaluator's hole
	fromUser
)

// profile is one user's membership of every image in every class. It has a cell
// for each pair that somebody has graded, and a last one for all other pairs.
type profile struct {
	graded  []int // the pairs, as rising columns of the memberships
	values  []float32
	origins []origin
}

// gradedOnly returns x without the columns that are empty, which may be nearly
// all of them, but with one empty column at the end.
func gradedOnly(x *algos.Sparse) (compact *algos.Sparse, graded []int) {
	used := make([]uint64, x.Cols/64+1) // a bit for each column
	for _, j := range x.Index {
		used[j/64] |= 1 << (j % 64)
	}
	before := make([]int, len(used)) // the graded columns before each word of bits
	for w, word := range used {
		before[w] = len(graded)
		for ; word != 0; word &= word - 1 {
			graded = append(graded, 64*w+bits.TrailingZeros64(word))
		}
	}
	index := make([]int32, len(x.Index))
	for p, j := range x.Index {
		index[p] = int32(before[j/64] + bits.OnesCount64(used[j/64]&(1<<(j%64)-1)))
	}
	return &algos.Sparse{Rows: x.Rows, Cols: len(graded) + 1, Start: x.Start, Index: index, Value: x.Value}, graded
}

// profile aggregates the evaluators whom the user trusts, and lays the user's
// own memberships over the result.
func (e *evaluation) profile() (_ *profile, err error) {
	x, graded := gradedOnly(e.Memberships.Cells)
	p := &profile{graded: graded, origins: slices.Repeat([]origin{fromSystem}, x.Cols)}
	var own []int32
	var stated []float32
	row := slices.Index(e.Memberships.Users, e.user)
	if row >= 0 {
		own, stated = x.Row(row)
	}
	job, trusted := e.Job, e.trustedPeople()
	isCIR := strings.EqualFold(job.Method, "cir")
	switch {
	case isCIR || len(trusted) > 0:
	case row < 0:
		e.Note(fmt.Sprintf("user %q is new, so the system profile answers (the nearest known user is %q)", e.user, suggest.Nearest(e.user, e.Memberships.Users)))
	case e.StatesTrust() || len(own) == 0:
		e.Note(fmt.Sprintf("user %q trusts nobody, so the system profile answers where they have not", e.user))
		row = -1
	default:
		clear(p.origins[:len(graded)])
	}
	if isCIR {
		trusted = nil
	}
	if e.StatesTrust() || isCIR {
		job.Method = cmp.Or(job.Method, "sq")
		p.values, err = job.Stated(e.ctx, statedPanel(x, trusted, p.origins))
	} else {
		job.Method = cmp.Or(job.Method, "mix")
		p.values, err = job.Derived(e.ctx, x, row)
	}
	if err != nil {
		return nil, err
	}
	for i, j := range own {
		p.values[j], p.origins[j] = stated[i], fromUser
	}
	return p, nil
}

// StatesTrust reports whether trust in people comes from the trust file.
func (s *System) StatesTrust() bool {
	if s.Trust == nil {
		return false
	}
	for _, list := range s.Trust.ByUser {
		if slices.ContainsFunc(list, func(entry dataset.TrustEntry) bool { return entry.Evaluator < len(s.Memberships.Users) }) {
			return true
		}
	}
	return len(s.Trust.ByUser) == 0
}

// trustedPeople returns the users whom the user names in the trust file.
func (e *evaluation) trustedPeople() (trusted []softquery.Trust) {
	for _, entry := range cmp.Or(e.Trust, new(dataset.TrustList)).ByUser[e.user] {
		if entry.Evaluator >= len(e.Memberships.Users) {
			continue
		}
		if confidence, known := e.confidence(entry.Evaluator); known {
			trusted = append(trusted, softquery.Trust{Evaluator: entry.Evaluator, Closeness: confidence, Confidence: confidence})
		} else {
			e.notef("nobody states a confidence in %q, who is therefore not consulted", e.Memberships.Users[entry.Evaluator])
		}
	}
	return trusted
}

// statedPanel returns the panel of a trust list, and marks the cells that all
// its evaluators have graded.
func statedPanel(x *algos.Sparse, trusted []softquery.Trust, origins []origin) softquery.Panel {
	votes := make([]int, x.Cols)
	for _, t := range trusted {
		index, _ := x.Row(t.Evaluator)
		for _, j := range index {
			votes[j]++
			if votes[j] == len(trusted) {
				origins[j] = fromEvaluators
			}
		}
	}
	return softquery.NewPanel(algos.ColumnMeans(x), x, trusted)
}

// class returns the memberships of the images in one class, and counts their
// origins. Only the first known images stand in the memberships file.
func (p *profile) class(class, known, images int) (values []float32, origins [3]int) {
	values = slices.Repeat(p.values[len(p.graded):], images)
	from, _ := slices.BinarySearch(p.graded, class*known)
	to, _ := slices.BinarySearch(p.graded, (class+1)*known)
	origins[fromSystem] = images - (to - from)
	for j := from; j < to; j++ {
		values[p.graded[j]-class*known] = p.values[j]
		origins[p.origins[j]]++
	}
	return values, origins
}
