package retrieval

import (
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/internal/kernel"
)

// The constants of a diffusion search, chosen on seeds from 1000 up.
const (
	coldSeeds  = 20   // linked images that a cold query is drawn towards
	coldOwn    = 0.7  // share of its own position that it keeps
	coldReach  = 1.25 // of those, only the ones within this many times the distance of its 20th neighbour
	walkWeight = 2    // of the walk against the distance
	walkUnit   = 1e-3 // the probability at which the walk starts to count
	walkLeast  = 1e-5 // mass too thin to give each pattern this much rests, which bounds the work
)

// byDiffusion ranks images by their nearness to q in the diffused space, and by
// the chance p that a walk of two steps from q ends on them:
//
//	score = walkWeight * ln(1 + p/walkUnit) - L1 distance
//
// The distance does most of the work. The walk matters where the features say
// little about what users access together.
func (m *MMM) byDiffusion(s *scanner, q ImageQuery, within []bool, k int) []Hit {
	space := m.space()
	at := ImageQuery{Image: q.Image, Features: space.place(q)}
	if m.links(q.Image) == 0 {
		space.borrow(s, at, within)
	}
	reached := m.walk(s, q.Image, within)
	hits := s.hits[:0]
	for _, i := range space.all.shortlist(s, at.Features, within, k+1) {
		if int(i) != q.Image && s.mass[i] == 0 {
			hits = append(hits, Hit{Image: int(i), Score: -l1Distance(at.Features, space.positions.Row(int(i)))})
		}
	}
	for _, i := range reached {
		if i != q.Image {
			walked := float64(walkWeight * math.Log(1+s.mass[i]/walkUnit))
			hits = append(hits, Hit{Image: i, Score: walked - l1Distance(at.Features, space.positions.Row(i))})
		}
		s.mass[i] = 0
	}
	s.hits = hits
	return bestHits(hits, k)
}

// borrow moves a query that no pattern has denoised towards its linked
// neighbours. Where the log has not reached its part of the space, even the
// nearest linked images are unrelated to it, and they are left out.
func (d *diffusedSpace) borrow(s *scanner, at ImageQuery, within []bool) {
	nearest := func(among *l1Table) []Hit {
		return s.byL1(d.positions, among.shortlist(s, at.Features, within, coldSeeds), at, coldSeeds)
	}
	around := nearest(d.all)
	if len(around) == 0 {
		return
	}
	reach := coldReach * around[len(around)-1].Score // a score is minus the distance
	seeds := slices.DeleteFunc(nearest(d.linked), func(seed Hit) bool { return seed.Score < reach })
	own := slices.Clone(at.Features)
	const pull = (1 - coldOwn) / coldSeeds
	for _, seed := range seeds {
		kernel.AddScaled(at.Features, d.positions.Row(seed.Image), pull)
	}
	kernel.AddScaled(at.Features, own, -pull*float32(len(seeds)))
}

// walk takes two steps from an image. A step shares an image's mass evenly among
// its patterns, and theirs among their images in the chosen databases. It returns
// the images reached and leaves their mass in s.mass, which the caller clears.
func (m *MMM) walk(s *scanner, from int, within []bool) []int {
	if from < 0 {
		return nil
	}
	reached, entered, members := s.reached[:0], s.entered, s.members
	reached, s.mass[from] = append(reached, from), 1
	for step := range 2 {
		entered = entered[:0]
		resting := reached[:0]
		for _, i := range reached {
			share := s.mass[i] / float64(len(m.holders(i)))
			if step > 0 && share < walkLeast {
				resting = append(resting, i)
				continue
			}
			for _, k := range m.holders(i) {
				if s.patternMass[k] == 0 {
					entered = append(entered, k)
				}
				s.patternMass[k] += share
			}
			s.mass[i] = 0
		}
		reached = resting
		for _, k := range entered {
			members = slices.DeleteFunc(append(members[:0], m.Trace[k].Images...), func(i int) bool { return !within[m.Database[i]] })
			for _, i := range members {
				if s.mass[i] == 0 {
					reached = append(reached, i)
				}
				s.mass[i] += s.patternMass[k] / float64(len(members))
			}
			s.patternMass[k] = 0
		}
	}
	s.reached, s.entered, s.members = reached, entered, members
	return reached
}
