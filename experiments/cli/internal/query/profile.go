package query

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/algos/softquery"
	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/internal/machine"
	"github.com/cbirlab/cbirlab/internal/suggest"
	"github.com/cbirlab/cbirlab/sim"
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
	used := make([]uint64, x.Cols/64+1)
	for _, j := range x.Index {
		used[j/64] |= 1 << (j % 64)
	}
	before := make([]int, len(used))
	for w, word := range used {
		for before[w] = len(graded); word != 0; word &= word - 1 {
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
func (s *System) profile(user string) (*profile, error) {
	x, graded := gradedOnly(s.Memberships.Cells)
	p := &profile{graded: graded, values: make([]float32, x.Cols), origins: slices.Repeat([]origin{fromSystem}, x.Cols)}
	panel := softquery.Panel{System: algos.ColumnMeans(x)}
	var own []int32
	var stated []float32
	row := slices.Index(s.Memberships.Users, user)
	if row >= 0 {
		own, stated = x.Row(row)
	}
	switch {
	case s.Aggregate == nil:
	case s.Trust != nil && len(s.Trust.ByUser[user]) > 0:
		panel = statedPanel(panel.System, x, s.Trust.ByUser[user], p.origins)
	case row < 0:
		s.Note(fmt.Sprintf("user %q is new, so the system profile answers (the nearest known user is %q)",
			user, suggest.Nearest(user, s.Memberships.Users)))
	case s.Trust != nil || len(own) == 0:
		s.Note(fmt.Sprintf("user %q trusts nobody, so the system profile answers where they have not", user))
	default:
		model, err := s.deriveTrust(x, panel.System)
		if err != nil {
			return nil, err
		}
		panel = model.Panel(row)
		clear(p.origins[:len(graded)])
	}
	if len(panel.Trust) == 0 {
		p.values = panel.System
	} else {
		s.Aggregate(panel, p.values)
	}
	for i, j := range own {
		p.values[j], p.origins[j] = stated[i], fromUser
	}
	return p, nil
}

// statedPanel returns the panel of a trust list, and marks the cells that all
// its evaluators have graded.
func statedPanel(system []float32, x *algos.Sparse, list []dataset.TrustEntry, origins []origin) softquery.Panel {
	trust, votes := make([]softquery.Trust, len(list)), make([]int, x.Cols)
	for i, entry := range list {
		confidence := float32(entry.Confidence)
		trust[i] = softquery.Trust{Evaluator: entry.Evaluator, Closeness: confidence, Confidence: confidence}
		index, _ := x.Row(entry.Evaluator)
		for _, j := range index {
			if votes[j]++; votes[j] == len(list) {
				origins[j] = fromEvaluators
			}
		}
	}
	return softquery.NewPanel(system, x, trust)
}

// A table's size is its users plus its graded pairs.
const (
	maxClustering = 100_000_000 // k times the size, at about 30 bytes each
	// Above this size the representatives come from one run of k-means. Restarts
	// matter to the filling of holes, but little to them.
	largeTable = 100_000
)

// deriveTrust builds the paper's system (section 2.3): it completes the
// memberships, clusters the users, and has each trust the closest
// representatives. Numbers stay exact, as no user has put them into words.
func (s *System) deriveTrust(x *algos.Sparse, system []float32) (*softquery.SoftModel, error) {
	k, most := s.K, min(x.Rows, maxClustering/(x.Rows+x.Cols))
	if k == 0 {
		k = max(1, min(algos.DefaultRepresentatives, most))
	}
	if k < 1 || k > most {
		return nil, fmt.Errorf("-k is %d, but %s and %s allow at most %d representatives",
			k, delimited.Count(x.Rows, "user"), delimited.Count(x.Cols-1, "graded pair"), most)
	}
	if err := machine.Require(float64(30*k*(x.Rows+x.Cols) + 16*len(x.Value))); err != nil {
		return nil, fmt.Errorf("deriving trust with %d representatives %w; give a smaller -k, or --trust", k, err)
	}
	s.Note(fmt.Sprintf("deriving trust: clustering %s into %s, of which each user trusts the closest %d",
		delimited.Count(x.Rows, "user"), delimited.Count(k, "representative"), min(k, s.Trusted)))
	o, rng := algos.DefaultClusterOptions(), sim.Stream(s.Seed, 0, "query")
	o.K, o.Workers = min(o.K, k), s.Workers
	fit, err := algos.EI(x, o, rng)
	if err != nil {
		return nil, err
	}
	completed, err := algos.Complete(x, fit)
	if err != nil {
		return nil, err
	}
	o.K = k
	if x.Rows+x.Cols > largeTable {
		o.Restarts = 1
	}
	representatives, err := completed.Represent(algos.CompletedCloseness, o, rng)
	if err != nil {
		return nil, err
	}
	return softquery.NewSoftModel(system, representatives, softquery.SoftOptions{Trusted: s.Trusted, Selectivity: 1}, rng)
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
