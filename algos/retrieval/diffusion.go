package retrieval

import (
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/internal/kernel"
)

// RankDiffusion ranks by nearness once the features have diffused over the patterns.
const RankDiffusion Ranker = "diffusion"

var diffusionRanker = RankerInfo{
	Name: RankDiffusion, UsesLog: true, UsesFeatures: true, NeedsShares: true,
	Score: "minus the distance in a space learned from the log, plus a bonus for images that the log links to the query",
	build: func(m *MMM, _ SearchOptions) ranking { return oneByOne{m, newDiffusion(m).best} },
}

// The constants of a diffusion search, chosen on seeds from 1000 up.
const (
	coldSeeds  = 20   // linked images that a cold query is drawn towards
	coldOwn    = 0.7  // share of its own position that it keeps
	coldReach  = 1.25 // of those, only the ones within this many times the distance of its 20th neighbour
	walkWeight = 2    // of the walk against the distance
	walkUnit   = 1e-3 // the probability at which the walk starts to count
)

// These bound the work of the walk's second step, so that it does not grow with
// the log. An image that a bound stops keeps the mass that it has.
const (
	walkLeast    = 1e-5    // the least mass that an image passes to each of its patterns
	walkPatterns = 1024    // the most patterns that an image passes mass to
	walkCells    = 1 << 16 // the most images that the patterns entered may list in all
)

type diffusion struct {
	*MMM
	space       *diffusedSpace
	all, linked *l1Table // of the positions
	members     []int32  // pattern k lists members[first[k]:first[k+1]]
	first       []int32
	listed      []int // for each image, the summed sizes of its patterns
}

func newDiffusion(m *MMM) *diffusion {
	b := m.shares()
	d := &diffusion{MMM: m, space: m.learnSpace(b), listed: make([]int, len(m.Database))}
	linked := newLayout(m.Corpus, d.space.linked)
	d.all = newL1Table(&b.layout, d.space.positions)
	d.linked = newL1Table(&linked, d.space.positions)
	d.members, d.first = make([]int32, 0, len(m.holder)), make([]int32, len(m.Trace)+1)
	for k, p := range m.Trace {
		for _, i := range p.Images {
			d.listed[i] += len(p.Images)
			d.members = append(d.members, int32(i))
		}
		d.first[k+1] = int32(len(d.members))
	}
	return d
}

// best ranks images by their nearness to q in the diffused space, and by the
// chance p that a walk of two steps from q ends on them:
//
//	score = walkWeight * ln(1 + p/walkUnit) - L1 distance
//
// The distance does most of the work. The walk matters where the features say
// little about what users access together.
func (d *diffusion) best(s *scanner, q query, k int) []Hit {
	q.features = d.space.place(q)
	if d.links(q.image) == 0 {
		d.pullColdQuery(s, q)
	}
	reached := d.walk(s, q)
	top := topHits{k: k, ties: s.ties, heap: s.hits[:0]}
	offer := func(i int) {
		if i != q.image {
			top.offer(Hit{Image: i, Score: walkBonus(s.mass[i]) - l1Distance(q.features, d.space.positions.Row(i))})
		}
		s.mass[i] = 0
	}
	for _, i := range d.all.shortlist(s, q.features, q.within, k+1) {
		offer(int(i))
	}
	for _, i := range reached {
		if s.mass[i] > 0 { // or it was in the shortlist
			offer(i)
		}
	}
	s.hits = top.heap
	return top.sorted()
}

func walkBonus(mass float64) float64 {
	if mass == 0 {
		return 0
	}
	return float64(walkWeight * math.Log(1+mass/walkUnit))
}

// pullColdQuery moves a query that no pattern has denoised towards its linked
// neighbours. Where the log has not reached its part of the space, even the
// nearest linked images are unrelated to it, and they are left out.
func (d *diffusion) pullColdQuery(s *scanner, q query) {
	nearest := func(among *l1Table) []Hit {
		return s.byL1(d.space.positions, among.shortlist(s, q.features, q.within, coldSeeds), q, coldSeeds)
	}
	around := nearest(d.all)
	if len(around) == 0 {
		return
	}
	reach := coldReach * around[len(around)-1].Score // a score is minus the distance
	seeds := slices.DeleteFunc(nearest(d.linked), func(seed Hit) bool { return seed.Score < reach })
	own := slices.Clone(q.features)
	const pull = (1 - coldOwn) / coldSeeds
	for _, seed := range seeds {
		kernel.AddScaled(q.features, d.space.positions.Row(seed.Image), pull)
	}
	kernel.AddScaled(q.features, own, -pull*float32(len(seeds)))
}

// walk takes two steps from the query. A step shares an image's mass evenly among
// its patterns, and theirs among their images in the chosen databases. It returns
// the images reached and leaves their mass in s.mass, which the caller clears.
func (d *diffusion) walk(s *scanner, q query) []int {
	if q.image < 0 {
		return nil
	}
	s.reached, s.mass[q.image] = append(s.reached[:0], q.image), 1
	d.step(s, q.within, func(int) bool { return true })

	least := walkLeast
	moves := func(i int) bool {
		patterns := len(d.holders(i))
		return patterns <= walkPatterns && s.mass[i]/float64(patterns) >= least
	}
	for ; len(d.holder) > walkCells; least *= 2 {
		cells := 0
		for _, i := range s.reached {
			if moves(i) {
				cells += d.listed[i]
			}
		}
		if cells <= walkCells {
			break
		}
	}
	d.step(s, q.within, moves)
	return s.reached
}

// step moves on the mass of those images of s.reached that may move.
func (d *diffusion) step(s *scanner, within []bool, moves func(image int) bool) {
	mass, patternMass := s.mass, s.patternMass
	entered, reached := s.entered[:0], s.reached[:0]
	for _, i := range s.reached {
		if !moves(i) {
			reached = append(reached, i)
			continue
		}
		share := mass[i] / float64(len(d.holders(i)))
		for _, k := range d.holders(i) {
			if patternMass[k] == 0 {
				entered = append(entered, k)
			}
			patternMass[k] += share
		}
		mass[i] = 0
	}
	everywhere := !slices.Contains(within, false)
	for _, k := range entered {
		members := d.members[d.first[k]:d.first[k+1]]
		if !everywhere {
			s.members = slices.Grow(s.members[:0], len(members))[:len(members)]
			n := 0
			for _, i := range members {
				s.members[n] = i
				n += countIf(within[d.Database[i]])
			}
			members = s.members[:n]
		}
		share, n := patternMass[k]/float64(len(members)), len(reached)
		reached = slices.Grow(reached, len(members))[:n+len(members)]
		for _, i := range members {
			reached[n] = int(i)
			n += countIf(math.Float64bits(mass[i]) == 0)
			mass[i] += share
		}
		reached, patternMass[k] = reached[:n], 0
	}
	s.entered, s.reached = entered, reached
}

// countIf lets a loop keep an item without a branch, which the processor would
// mispredict half of the time.
func countIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
