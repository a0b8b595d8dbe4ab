package algos

import (
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/internal/kernel"
)

// The constants of a diffusion search, chosen on seeds from 1000 up.
const (
	coldSeeds  = 20   // linked images that a cold query is drawn towards
	coldOwn    = 0.7  // share of its own position that it keeps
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
		// No pattern has denoised this image, so borrow from its linked neighbours.
		seeds := s.byL1(space.positions, space.linked.shortlist(s, at.Features, within, coldSeeds), at, coldSeeds)
		for f := 0; f < len(at.Features) && len(seeds) > 0; f++ {
			at.Features[f] *= coldOwn
		}
		for _, seed := range seeds {
			kernel.AddScaled(at.Features, space.positions.Row(seed.Image), (1-coldOwn)/float32(len(seeds)))
		}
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
